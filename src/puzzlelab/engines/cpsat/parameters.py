"""The parameters that `--param` may give to CP-SAT: those that steer the search and cannot change its answer.

Of the 303 fields of `SatParameters` in OR-Tools 9.15, these kinds are refused, as is any that is newer:

- what puzzlelab sets itself, such as `enumerate_all_solutions`, and the choice among workers' subsolvers;
- what loosens the question: gap limits, `stop_after_*`, `use_exact_lp_reason`, `use_optional_variables`,
  `instantiate_all_variables`, `fix_variables_to_their_hinted_value`, and the `mip_*` scaling;
- what loses solutions and still says OPTIMAL: `fill_tightened_domains_in_response`, `use_symmetry_in_lp`,
  `inprocessing_minimization_use_all_orderings`;
- what has given a wrong optimum: `optimize_with_max_hs`;
- what may never finish: `use_ls_only`, `use_lns_only`, `use_probing_search`, `optimize_with_lb_tree_search`;
- what can abort the process: proofs, `debug_*`, `disable_constraint_expansion`, `presolve_blocked_clause`,
  `use_combined_no_overlap`, `use_new_integer_conflict_resolution`, `use_pb_resolution`.

`cp_model_presolve` and `optimize_with_core` can mislead too, but the engine confirms their answers.
"""

import json
import math
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from ortools.sat.python import cp_model

from puzzlelab.errors import PuzzleError, excerpt, unknown

STEERING = frozenset(
    """
    add_cg_cuts add_clique_cuts add_lin_max_cuts add_lp_constraints_lazily add_mir_cuts add_objective_cut
    add_rlt_cuts add_zero_half_cuts also_bump_variables_in_conflict_reasons alternative_pool_size
    at_most_one_max_expansion_size auto_detect_greater_than_at_least_one_of binary_minimization_algorithm
    binary_search_num_conflicts blocking_restart_multiplier blocking_restart_window_size
    boolean_encoding_level chronological_backtrack_min_conflicts clause_activity_decay
    clause_cleanup_lbd_bound clause_cleanup_lbd_tier1 clause_cleanup_lbd_tier2 clause_cleanup_ordering
    clause_cleanup_period clause_cleanup_period_increment clause_cleanup_ratio clause_cleanup_target
    convert_intervals core_minimization_level count_assumption_levels_in_lbd cover_optimization
    cp_model_presolve cp_model_probing_level cp_model_use_sat_presolve create_1uip_boolean_during_icr
    cut_active_count_decay cut_cleanup_target cut_level cut_max_active_count_value
    decision_subsumption_during_conflict_analysis default_restart_algorithms detect_linearized_product
    detect_table_with_cost diversify_lns_params eagerly_subsume_last_n_conflicts
    encode_complex_linear_constraint_with_integer encode_cumulative_as_reservoir expand_alldiff_constraints
    expand_reservoir_constraints expand_reservoir_using_circuit exploit_all_lp_solution
    exploit_all_precedences exploit_best_solution exploit_integer_lp_solution exploit_objective
    exploit_relaxation_solution extra_subsumption_during_conflict_analysis feasibility_jump_batch_dtime
    feasibility_jump_decay feasibility_jump_enable_restarts feasibility_jump_linearization_level
    feasibility_jump_max_expanded_constraint_size feasibility_jump_restart_factor
    feasibility_jump_var_perburbation_range_ratio feasibility_jump_var_randomization_probability
    find_big_linear_overlap find_clauses_that_are_exactly_one find_multiple_cores fp_rounding
    glucose_decay_increment glucose_decay_increment_period glucose_max_decay hint_conflict_limit
    infer_all_diffs initial_polarity initial_variables_activity inprocessing_dtime_ratio
    inprocessing_minimization_dtime inprocessing_minimization_use_conflict_analysis inprocessing_probing_dtime
    inprocessing_use_congruence_closure inprocessing_use_sat_sweeping interleave_batch_size
    keep_symmetry_in_presolve lb_relax_num_workers_threshold linear_split_size linearization_level
    lns_initial_deterministic_limit lns_initial_difficulty load_at_most_ones_in_sat_presolve log_prefix
    log_search_progress log_subsolver_statistics log_to_response lp_dual_tolerance lp_primal_tolerance
    max_all_diff_cut_size max_alldiff_domain_size max_backjump_levels max_clause_activity_value
    max_consecutive_inactive_count max_cut_rounds_at_level_zero max_deterministic_time
    max_domain_size_for_linear2_expansion max_domain_size_when_encoding_eq_neq_constraints
    max_integer_rounding_scaling max_lin_max_size_for_expansion max_memory_in_mb max_num_cuts
    max_num_deterministic_batches max_num_intervals_for_timetable_edge_finding max_number_of_conflicts
    max_pairs_pairwise_reasoning_in_no_overlap_2d max_presolve_iterations max_sat_assumption_order
    max_sat_reverse_assumption_order max_sat_stratification
    max_size_to_create_precedence_literals_in_disjunctive max_time_in_seconds max_variable_activity_value
    maximum_regions_to_split_in_disconnected_no_overlap_2d merge_at_most_one_work_limit
    merge_no_overlap_work_limit min_orthogonality_for_lp_constraints minimization_algorithm
    minimize_reduction_during_pb_resolution minimize_shared_clauses name new_constraints_batch_size
    new_linear_propagation no_overlap_2d_boolean_relations_limit num_conflicts_before_strategy_changes
    num_full_subsolvers num_violation_ls num_workers
    only_add_cuts_at_level_zero optimize_with_core pb_cleanup_increment
    pb_cleanup_ratio permute_presolve_constraint_order permute_variable_randomly polarity_exploit_ls_hints
    polarity_rephase_increment polish_lp_solution preferred_variable_order presolve_bva_threshold
    presolve_bve_clause_weight presolve_bve_threshold presolve_extract_integer_enforcement
    presolve_inclusion_work_limit presolve_probing_deterministic_time_limit presolve_substitution_level
    presolve_use_bva probing_deterministic_time_limit probing_num_combinations_limit
    propagation_loop_detection_factor pseudo_cost_reliability_threshold push_all_tasks_toward_start
    random_branches_ratio random_polarity_ratio random_seed randomize_search remove_fixed_variables_early
    repair_hint restart_algorithms restart_dl_average_ratio restart_lbd_average_ratio restart_period
    restart_running_window_size root_lp_iterations routing_cut_dp_effort
    routing_cut_max_infeasible_path_length routing_cut_subset_size_for_binary_relation_bound
    routing_cut_subset_size_for_exact_binary_relation_bound routing_cut_subset_size_for_shortest_paths_bound
    routing_cut_subset_size_for_tight_binary_relation_bound save_lp_basis_in_lb_tree_search search_branching
    search_random_variable_pool_size share_binary_clauses share_glue_clauses share_glue_clauses_dtime
    share_level_zero_bounds share_linear2_bounds share_objective_bounds shared_tree_balance_tolerance
    shared_tree_max_nodes_per_worker shared_tree_open_leaves_per_worker shared_tree_split_min_dtime
    shared_tree_split_strategy shared_tree_worker_enable_phase_sharing shared_tree_worker_enable_trail_sharing
    shared_tree_worker_min_restarts_per_subtree shaving_deterministic_time_in_probing_search
    shaving_search_deterministic_time shaving_search_threshold solution_pool_diversity_limit
    solution_pool_size strategy_change_increase_ratio subsume_during_vivification
    subsumption_during_conflict_analysis symmetry_detection_deterministic_time_limit symmetry_level
    table_compression_level transitive_precedences_work_limit use_absl_random use_all_different_for_circuit
    use_area_energetic_reasoning_in_no_overlap_2d use_blocking_restart use_chronological_backtracking
    use_conservative_scale_overload_checker use_disjunctive_constraint_in_cumulative
    use_dual_scheduling_heuristics use_dynamic_precedence_in_cumulative use_dynamic_precedence_in_disjunctive
    use_energetic_reasoning_in_no_overlap_2d use_erwa_heuristic use_extended_probing use_feasibility_jump
    use_feasibility_pump use_hard_precedences_in_cumulative use_implied_bounds use_lb_relax_lns
    use_linear3_for_no_overlap_2d_precedences use_lns use_objective_lb_search use_objective_shaving_search
    use_optimization_hints use_overload_checker_in_cumulative use_phase_saving
    use_precedences_in_disjunctive_constraint use_rins_lns use_sat_inprocessing
    use_strong_propagation_in_disjunctive use_timetable_edge_finding_in_cumulative
    use_timetabling_in_no_overlap_2d use_try_edge_reasoning_in_no_overlap_2d variable_activity_decay
    variables_shaving_level violation_ls_compound_move_probability violation_ls_perturbation_period
    """.split()  # noqa: SIM905
)

_RANGES = {
    "cut_max_active_count_value": (1, math.inf),
    "max_integer_rounding_scaling": (0, 10**6),
    "max_presolve_iterations": (1, 1000),
    "num_workers": (1, 256),
    "random_seed": (-math.inf, math.inf),
    "search_random_variable_pool_size": (0, 10**6),
}
"""Beyond these CP-SAT aborts or hangs. Any other number is 0 or more, or -1 where that is its default."""

_WORD = r"[\w.+-]+"
_RESTART_POLICIES = "(NO|LUBY|DL_MOVING_AVERAGE|LBD_MOVING_AVERAGE|FIXED)_RESTART"


def steer(parameters: Any, params: Sequence[tuple[str, str]]) -> None:
    """Set the user's parameters on a solver's `SatParameters`."""
    if params:
        parameters.merge_text_format(_checked_text(tuple(params)))


@cache
def _checked_text(params: tuple[tuple[str, str], ...]) -> str:
    solver, fields = cp_model.CpSolver(), {}
    for name, value in params:
        fields[name] = _field(name, value)
        if not solver.parameters.merge_text_format(fields[name]):
            raise PuzzleError(f"--param {name}: CP-SAT does not take the value {excerpt(value)}")
        _require_in_range(name, getattr(solver.parameters, name))
    solver.parameters.num_workers = 1
    solver.parameters.log_search_progress = solver.parameters.catch_sigint_signal = False
    if solver.solve(cp_model.CpModel()) == cp_model.MODEL_INVALID:  # its only way to check parameters
        raise PuzzleError(f"--param: CP-SAT says: {solver.solution_info()[:300]}")
    return "\n".join(fields.values())


def _field(name: str, value: str) -> str:
    """One field in protobuf's text format, where a comma, a semicolon or a space would begin another."""
    defaults = cp_model.CpSolver().parameters
    if name not in STEERING:
        if name.islower() and not name.startswith("_") and hasattr(defaults, name):
            raise PuzzleError(
                f"--param {name}: refused, since only parameters that steer the search keep answers exact"
            )
        raise unknown("CP-SAT parameter", name, STEERING)
    value = value.strip()
    if name in ("restart_algorithms", "default_restart_algorithms"):
        policies = re.sub(r"[][\s\"']", "", value)
        if not re.fullmatch(f"{_RESTART_POLICIES}(,{_RESTART_POLICIES})*", policies):
            raise PuzzleError(f"--param {name}: it takes policies such as LUBY_RESTART, not {excerpt(value)}")
        return f"{name}: [{policies}]" if name == "restart_algorithms" else f'{name}: "{policies}"'
    if isinstance(getattr(defaults, name), str):
        return f"{name}: " + json.dumps(value.strip("\"'"), ensure_ascii=False)
    if not re.fullmatch(_WORD, value, re.ASCII):
        raise PuzzleError(f"--param {name}: {excerpt(value)} is not one value; give each parameter a --param")
    return f"{name}: {value}"


def _require_in_range(name: str, value: object) -> None:
    if type(value) is int or type(value) is float:
        default = getattr(cp_model.CpSolver().parameters, name)
        least, most = _RANGES.get(name, (min(0, default), math.inf))
        if not least <= value <= most:
            wanted = f"{least} or more" if most == math.inf else f"{least} to {most}"
            raise PuzzleError(f"--param {name}: it takes {wanted}, not {value}")
