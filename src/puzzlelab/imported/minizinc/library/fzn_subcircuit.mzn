include "fzn_all_different_int.mzn";
predicate puzzlelab_subcircuit(array[int] of var int: x, int: first);
predicate fzn_subcircuit(array[int] of var int: x) =
  if length(x) = 0 then true
  else fzn_all_different_int(x) /\ puzzlelab_subcircuit(x, min(index_set(x))) endif;
