// In one column of one matrix, exchanges each row from `first` on with its pivot's row. The columns
// from `first` up to `skipped_end` have had that done.
//
// So that a GPU need not wait for memory at each exchange, it loads a run of them at once, and
// passes on in registers what each does to the later ones.

#define RUN (CLARRAY_CPU ? 1 : 8)
#define FOR_RUN(n, from) _Pragma("unroll") for (int n = from; n < RUN; ++n)

void NAME(__global T* stack, const clarray_index* layout, const __global int* pivots,
          const clarray_index* pivots_layout, int first, int skipped_end,
          const clarray_site* site) {
  const clarray_index matrix = site->index / layout[3], c = site->index % layout[3];
  if (c >= first && c < skipped_end) return;
  __global T* column = stack + matrix * layout[4] + c * layout[6];
  const int count = pivots_layout[2];
  for (int start = 0; start < count; start += RUN) {
    int others[RUN];
    T here[RUN], there[RUN];
    FOR_RUN(k, 0) {
      const int at = min(start + k, count - 1);
      others[k] = pivots[matrix * pivots_layout[3] + at];
      here[k] = column[(first + at) * layout[5]], there[k] = column[others[k] * layout[5]];
    }
    FOR_RUN(k, 0) if (start + k < count) {
      column[others[k] * layout[5]] = here[k];
      column[(first + start + k) * layout[5]] = there[k];
      FOR_RUN(later, k + 1) {
        if (others[k] == first + start + later) here[later] = here[k];
        if (others[k] == others[later]) there[later] = here[k];
      }
    }
  }
}

#undef RUN
#undef FOR_RUN
