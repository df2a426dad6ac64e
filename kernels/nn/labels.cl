// Passes a class label on. One out of range is a fault, and `stand_in` takes its place.
void NAME(T label, long classes, long stand_in, T* checked, const clarray_site* site) {
  const int is_known = (label >= 0 && label < classes) || label == stand_in;
  if (!is_known) clarray_fault(site, CLARRAY_FAULT_INDEX, label, classes);
  *checked = is_known ? label : (T)stand_in;
}
