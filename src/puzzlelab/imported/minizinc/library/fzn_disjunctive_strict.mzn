predicate puzzlelab_disjunctive(array[int] of var int: s, array[int] of var int: d);
predicate fzn_disjunctive_strict(array[int] of var int: s, array[int] of var int: d) =
  forall(i in index_set(d))(d[i] >= 0) /\ puzzlelab_disjunctive(s, [max(0, each) | each in d]);
