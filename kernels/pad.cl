// Fills a box of a padded array, of NDIM axes, from the array inside. The geometry is the mode, and
// then for each axis the box's length, as a divisor, and where it starts along the inner array.

enum { LOCAL(constant), LOCAL(edge), LOCAL(reflect), LOCAL(symmetric), LOCAL(wrap) };  // PadMode

// The place that `at`, which is outside an axis, takes its value from.
static inline clarray_index LOCAL(fold)(clarray_index at, clarray_index length, int mode) {
  if (mode == LOCAL(edge) || length <= 1) return at < 0 ? 0 : length - 1;
  if (mode == LOCAL(wrap)) return at < 0 ? length - 1 - (-1 - at) % length : at % length;
  const clarray_index turn = length - (mode == LOCAL(reflect));
  const clarray_index distance = at < 0 ? -at - (mode == LOCAL(symmetric)) : at;
  const clarray_index turns = distance / turn, rest = distance - turns * turn;
  return turns & 1 ? length - 1 - rest : rest;
}

void NAME(__global const T* array, const clarray_index* layout, T value, T* y,
          const clarray_site* site) {
  const int mode = (int)site->numbers[0];
  clarray_index rest = site->index, offset = 0;
  int is_padding = 0;
#pragma unroll
  for (int axis = NDIM - 1; axis >= 0; --axis) {
    const clarray_index* box = site->numbers + 1 + 4 * axis;
    const clarray_index outer = axis > 0 ? CLARRAY_DIVIDE(rest, box) : 0;
    clarray_index at = rest - outer * box[0] + box[3];
    if (!CLARRAY_IS_BELOW(at, layout[1 + axis])) {
      is_padding = 1;
      at = mode == LOCAL(constant) ? 0 : LOCAL(fold)(at, layout[1 + axis], mode);
    }
    offset += at * layout[1 + NDIM + axis];
    rest = outer;
  }
  *y = is_padding && mode == LOCAL(constant) ? value : array[offset];
}
