// Scans contiguous rows on a GPU. Follows terms.cl and group.cl.
//
// A *line* is one row, or several short ones, of which a new one starts every `period` elements. A
// work-group takes one chunk of a line, a tile at a time. It loads the tile into local memory, where
// each work-item takes PER consecutive terms. PER is odd, so that they use different banks.

#define TILE (GROUP * PER)

typedef struct {
  ACC tile[TILE];
  ACC room[2 * GROUP];
} LOCAL(shared);

void NAME(SCAN_ARRAYS, clarray_index task, __local LOCAL(shared)* shared, const clarray_site* site) {
  SCAN_SIZES
  const clarray_index line_length = numbers[7];
  const clarray_index* period = numbers + 8;
  const int id = (int)get_local_id(0);
  const clarray_index line = CLARRAY_DIVIDE(task, chunks), part = task - line * chunks[0];
  const clarray_index start = part * chunk, first = line * line_length + start;
  const clarray_index count = min(chunk, min(line_length - start, size - first));
  __local ACC* striped = shared->tile + id;
  __local ACC* own = shared->tile + id * PER;

  ACC carry = IDENTITY, lost = IDENTITY;
  if (chunks[0] > 1 && !only_totals) {
    for (clarray_index n = id; n < part; n += GROUP) carry = COMBINE(carry, totals[task - part + n]);
    carry = LOCAL(scan_group)(carry, id, shared->room)[GROUP - 1];
  }

  for (clarray_index done = 0; done < count; done += TILE) {
    const int left = (int)min(count - done, (clarray_index)TILE) - id;
    const clarray_index at = first + done + id;
    ACC sums[PER];
#pragma unroll
    for (int k = 0; k < PER; ++k) sums[k] = k * GROUP < left ? TERM(at + k * GROUP) : IDENTITY;
#pragma unroll
    for (int k = 0; k < PER; ++k) striped[k * GROUP] = sums[k];
    barrier(CLK_LOCAL_MEM_FENCE);

    // The terms from `head` on belong to rows that start among this work-item's.
    const clarray_index place = start + done + id * PER;
    const clarray_index column = place - CLARRAY_DIVIDE(place, period) * period[0];
    const int head = column == 0 ? 0 : (int)min(period[0] - column, (clarray_index)PER);
    const int step = (int)min(period[0], (clarray_index)PER);
    ACC sum = IDENTITY;
    int next_head = head;
#pragma unroll
    for (int k = 0; k < PER; ++k) {
      sums[k] = sum = k == next_head ? own[k] : COMBINE(sum, own[k]);
      if (k == next_head) next_head += step;
    }
    const int reach = head < PER ? 0 : ((int)min(column, (clarray_index)(id * PER)) + PER - 1) / PER;
    __local const ACC* scanned = LOCAL(scan_group)(sum, reach, shared->room);

    if (!only_totals) {
      ACC before = id > 0 ? scanned[id - 1] : IDENTITY;
      if (column > id * PER) before = COMBINE(carry, before);
#pragma unroll
      for (int k = 0; k < PER; ++k) own[k] = k < head ? COMBINE(before, sums[k]) : sums[k];
    }
    const clarray_index last = start + done + TILE - 1;
    if (last - CLARRAY_DIVIDE(last, period) * period[0] < TILE) {
      carry = scanned[GROUP - 1];
      lost = IDENTITY;
    } else {
      LOCAL(carry_on)(&carry, &lost, scanned[GROUP - 1]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!only_totals) {
#pragma unroll
      for (int k = 0; k < PER; ++k) {
        if (k * GROUP < left) EMIT(at + k * GROUP, striped[k * GROUP]);
      }
    }
  }
  if (only_totals && id == 0) totals[task] = carry;
}
