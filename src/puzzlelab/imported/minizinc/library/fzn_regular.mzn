predicate puzzlelab_regular(array[int] of var int: x, int: letters, array[int] of int: moves, int: start, set of int: finals);
predicate fzn_regular(array[int] of var int: x, int: Q, int: S, array[int, int] of int: d, int: q0, set of int: F) =
  if length(x) = 0 then q0 in F else puzzlelab_regular(x, S, array1d(d), q0, F) endif;
