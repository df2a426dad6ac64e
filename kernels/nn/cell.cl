// What the two passes of a recurrent cell share. A launch takes one time step in each direction,
// and a work-item takes a run of the hidden units of one sequence.
//
//   state    (h and any c, directions, batch, hidden)
//   product  (directions, product_rows, ...), from the matrix product before the launch
//   gates    (rows, directions, GATES, hidden)
//   history  (rows, directions, KEPT, hidden): the h that a step began with, and then an LSTM's
//            c, or the R h + d of a GRU's last gate
//
// IS_RELU, IS_GRU and IS_LSTM choose the cell, which is otherwise tanh.

#define WHOLE(name) name, const clarray_index* name##_layout

#if CLARRAY_CPU && defined(__clang_major__) && __clang_major__ >= 8
#define VECTORIZED _Pragma("clang loop vectorize(assume_safety) interleave_count(1)")
#else
#define VECTORIZED
#endif

typedef struct {
  clarray_index directions, direction, hidden;
  clarray_index begin, end;  // of the units
  clarray_index row;         // among (rows, directions) of the packed arrays
  clarray_index sequence;    // among (directions, batch)
  clarray_index product;     // among (directions, product_rows)
  clarray_index to_c;        // from an element of h to that of c
  int takes_step, has_product;
} LOCAL(place);

LOCAL(place) LOCAL(locate)(const clarray_site* site) {
  const clarray_index* n = site->numbers;
  const clarray_index batch = n[1], run = n[3], sequences = n[4], product_rows = n[5];
  const clarray_index line = CLARRAY_DIVIDE(site->index, n + 12);
  const int is_reverse = line >= sequences;
  const clarray_index member = is_reverse ? line - sequences : line;  // of the batch
  LOCAL(place) at;
  at.directions = n[0];
  at.direction = is_reverse;
  at.hidden = n[2];
  at.begin = (site->index - line * n[12]) * run;
  at.end = at.begin + (CLARRAY_CPU ? min(run, at.hidden - at.begin) : 1);
  at.row = ((is_reverse ? n[7] : n[6]) + member) * at.directions + is_reverse;
  at.sequence = is_reverse * batch + member;
  at.product = is_reverse * product_rows + member;
  at.to_c = at.directions * batch * at.hidden;
  at.takes_step = member < (is_reverse ? n[9] : n[8]);
  at.has_product = member < (is_reverse ? n[11] : n[10]);
  return at;
}

