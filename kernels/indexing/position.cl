// Folds one more index array into flat positions. A bad index is a fault, and its position is -1.

void NAME(long previous, long index, long extent, long* position, const clarray_site* site) {
  const long wrapped = index < 0 ? index + extent : index;
  const int valid = (ulong)wrapped < (ulong)extent;
  if (!valid) clarray_fault(site, CLARRAY_FAULT_INDEX, index, extent);
  *position = valid && previous >= 0 ? previous * extent + wrapped : -1;
}
