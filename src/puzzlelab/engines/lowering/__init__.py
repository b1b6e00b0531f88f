"""Lowering: any model as Boolean variables and one kind of constraint, the weighted sum within bounds.

CP-SAT model -lower_cpsat--\\                 /--to_cnf--> clauses, for `sat`, DIMACS and proofs
                            >-- Lowered --<---opb------> OPB text
CNF model -----lower_cnf---/                 \\--presolve-> `sweep` and `cover`
"""
