% An interval has no negative size, so rectangles that may have one are kept apart pair by pair.
predicate puzzlelab_diffn(array[int] of var int: x, array[int] of var int: y, array[int] of var int: dx, array[int] of var int: dy);
predicate fzn_diffn(array[int] of var int: x, array[int] of var int: y, array[int] of var int: dx, array[int] of var int: dy) =
  if forall(side in dx ++ dy)(lb(side) >= 0) then puzzlelab_diffn(x, y, dx, dy)
  else forall(a, b in index_set(x) where a < b)(
    max([x[b] - x[a] - dx[a], x[a] - x[b] - dx[b], y[b] - y[a] - dy[a], y[a] - y[b] - dy[b]]) >= 0
  ) endif;
