// Checked access to the elements of a raw array. Out of range, a load gives zero and a store is
// dropped. CLARRAY_STORAGE, CLARRAY_LOAD and CLARRAY_STORE say how a CLARRAY_T lies in memory.

CLARRAY_T CLARRAY_OF(user_load)(user_pointer pointer, const clarray_site* site) {
  __global const CLARRAY_STORAGE* data = (__global const CLARRAY_STORAGE*)pointer.data;
  return user_reaches(pointer, site) ? CLARRAY_LOAD(data, pointer.index) : 0;
}

CLARRAY_T CLARRAY_OF(user_store)(user_pointer pointer, CLARRAY_T value, const clarray_site* site) {
  __global CLARRAY_STORAGE* data = (__global CLARRAY_STORAGE*)pointer.data;
  if (user_reaches(pointer, site)) CLARRAY_STORE(data, pointer.index, value);
  return value;
}
