// How an elementwise kernel or a reduction checks an index. grid.cl has a RawKernel's way.
typedef long user_index;
#define user_narrow(steps) (steps)
#define USER_CHECKS 1
#define USER_IS_BELOW(index, limit) ((ulong)(index) < (ulong)(limit))

// What a check takes as its last parameters, and how it hands them on.
#define USER_WITNESS const clarray_site* site
#define USER_WITNESSED site

// Whether an index is in [0, limit). If not, it records a fault, which reports `extent`.
int user_allows(long index, long limit, long extent, USER_WITNESS) {
  if (USER_IS_BELOW(index, limit)) return 1;
  clarray_fault(site, CLARRAY_FAULT_INDEX, index, extent);
  return 0;
}

// An index into an array of a fixed size. Out of range, it gives zero.
int user_checked_index(long index, int extent, USER_WITNESS) {
  return user_allows(index, extent, extent, site) ? (int)index : 0;
}
