include "fzn_subcircuit.mzn";
predicate fzn_circuit(array[int] of var int: x) = forall(i in index_set(x))(x[i] != i) /\ fzn_subcircuit(x);
