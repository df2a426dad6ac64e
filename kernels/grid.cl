// Runs a body that shares out its own work (backend/ops/grid.h), once for each task.

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void clarray_kernel($parameters) {
$unpack
#if COOPERATIVE
  __local SHARED shared;
  BODY(ARRAYS first_group + (clarray_index)get_group_id(0), &shared, &site);
#else
  const clarray_index task = first_group * GROUP + (clarray_index)get_global_id(0);
  if (task < outer_size) BODY(ARRAYS task, &site);
#endif
}
