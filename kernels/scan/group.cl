// A scan across a work-group, of values of type ACC that COMBINE(a, b) joins in order.

// Joins each work-item's value to those of the `reach` work-items before it, and returns all the
// results. They lie in `room`, which has 2 * GROUP places and needs a barrier before its next use.
__local const ACC* LOCAL(scan_group)(ACC value, int reach, __local ACC* room) {
  __local ACC* own = room + (int)get_local_id(0);
  int side = 0;
  own[0] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int step = 1; step < GROUP; step *= 4) {
#pragma unroll
    for (int n = 1; n < 4; ++n) {
      if (n * step <= reach) value = COMBINE(own[side - n * step], value);
    }
    side = GROUP - side;
    own[side] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return room + side;
}
