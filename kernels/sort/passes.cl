// What the kernels of the radix sort share. Follows keys.cl.
//
// Each pass orders every row by one byte of its keys, from the lowest, and keeps the order of equal
// ones. With ARGSORT, each element takes its first column along, as a PLACE. The passes write to the
// two sets of arrays in turn, so that the last one writes `keys0`, or else `order`.
//
// A row that is cut into `chunks` takes two launches for a pass. The first, with `only_counts`,
// fills `counts`, of shape (rows, chunks, DIGITS). If there are many chunks, the host then turns
// those into running totals (`is_scanned`).

#define DIGITS 256
#define PASSES ((int)sizeof(T))
#define DIGIT(bits, pass) ((int)(LOCAL(key)(bits) >> 8 * (pass)) & (DIGITS - 1))

#define SORT_ARRAYS                                                                          \
  __global const T* input, __global T* keys0, __global T* keys1, __global PLACE* places0,    \
      __global PLACE* places1, __global PLACE* counts, __global long* order

// A *line* is one row, or several short ones, and a task takes one chunk of a line.
#define SORT_SIZES                                                                       \
  const clarray_index* numbers = site->numbers;                                          \
  const int first_pass = (int)numbers[0], only_counts = (int)numbers[1];                 \
  const int is_scanned = (int)numbers[2];                                                \
  const clarray_index size = numbers[3], line_length = numbers[4], chunk = numbers[5];   \
  const clarray_index *chunks = numbers + 6, *length = numbers + 9;                      \
  const clarray_index line = CLARRAY_DIVIDE(task, chunks), part = task - line * chunks[0]; \
  const clarray_index start = part * chunk, first = line * line_length + start;          \
  const clarray_index count = min(chunk, min(line_length - start, size - first));

#define TO(name, pass) ((PASSES - (pass)) & 1 ? name##0 : name##1)
#define FROM(name, pass) TO(name, (pass) + 1)
#define FROM_KEYS(pass) ((pass) == 0 ? input : (__global const T*)FROM(keys, pass))

// How often a digit occurs in a row: before one chunk, in it, and in all.
typedef struct {
  PLACE before, own, total;
} LOCAL(tally);

// `counts` points at the digit's count in the row's first chunk.
LOCAL(tally) LOCAL(tally_digit)(__global const PLACE* counts, clarray_index part,
                                clarray_index chunks, int is_scanned) {
  LOCAL(tally) tally = {0, counts[part * DIGITS], 0};
  if (is_scanned) {
    if (part > 0) tally.before = counts[(part - 1) * DIGITS];
    tally.own -= tally.before;
    tally.total = counts[(chunks - 1) * DIGITS];
    return tally;
  }
#pragma unroll 8
  for (int n = 0; n < (int)chunks; ++n) {
    const PLACE count = counts[n * DIGITS];
    tally.before += n < part ? count : 0;
    tally.total += count;
  }
  return tally;
}
