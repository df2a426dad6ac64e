// One pass of a reduction. The engine fills in the names that follow a dollar sign.
//
// Each output has `terms` terms, cut into `splits` runs of `chunk`. A work-group takes one split of
// one of `tiles` tiles of outputs. Within it, `lanes` work-items share each output, taking WIDTH
// terms at a time in turn, and then combine their sums in a tree. `lane_shift` and `slot_shift`
// place the lane and the output in the local id, so that neighbours read neighbouring memory.
//
// With one split, the pass writes the outputs. Otherwise it writes partial results, which the next
// pass reads (`from_partials`). An output's partials are adjacent if `by_rows`.
//
// COOPERATIVE is 0 on devices where barriers are slow; each work-item then acts as a group of one.

#define WIDTH $width
#define COOPERATIVE $cooperative
#define BLOCK_STEPS 32  // summed apart from the total, which keeps rounding error small

typedef $accumulator accumulator;
#define IDENTITY $identity
#define COMBINE(a, b) $combine

__kernel void clarray_kernel($parameters,
                             __global const accumulator* partials_in,
                             __global accumulator* partials_out
#if COOPERATIVE
                             , __local accumulator* tree
#endif
) {
$unpack
#if COOPERATIVE
  const int id = (int)get_local_id(0);
  const int slots = (int)get_local_size(0) / (int)lanes;
  const int lane = (id >> lane_shift) & ((int)lanes - 1);
  const int slot = (id >> slot_shift) & (slots - 1);
  const clarray_index stride = lanes;
  const clarray_index group = first_group + (clarray_index)get_group_id(0);
#else
  const int slots = 1, lane = 0, slot = 0;
  const clarray_index stride = 1;
  const clarray_index first_item = first_group * (clarray_index)get_local_size(0);
  const clarray_index group = first_item + (clarray_index)get_global_id(0);
  if (group >= tiles * splits) return;
#endif
  const clarray_index split = group / tiles;
  const clarray_index index = (group - split * tiles) * slots + slot;
  const clarray_index end = index < outer_size ? min(terms, (split + 1) * chunk) : 0;
  site.index = index;
$locate_output

  accumulator total = IDENTITY;
  if (from_partials) {
    const clarray_index first = by_rows ? index * terms : index;
    const clarray_index step = by_rows ? 1 : outer_size;
    for (clarray_index term = split * chunk + lane; term < end;) {
      accumulator block = IDENTITY;
      for (int n = 0; n < BLOCK_STEPS && term < end; ++n, term += stride) {
        block = COMBINE(block, partials_in[first + term * step]);
      }
      total = COMBINE(total, block);
    }
  } else {
    clarray_index term = split * chunk + lane * WIDTH;
    int steps = term + WIDTH <= end ? (int)(end - WIDTH - term) / (int)(stride * WIDTH) + 1 : 0;
    while (steps > 0) {
      const int count = min(steps, BLOCK_STEPS);
      steps -= count;
$open_block
#if COOPERATIVE
#pragma unroll 4
#endif
      for (int n = 0; n < count; ++n, term += stride * WIDTH) {
$all_lanes
      }
$close_block
    }
#if $has_tail
    for (; term < end; ++term) {
$one_lane
    }
#endif
  }

#if COOPERATIVE
  tree[id] = total;
  for (int reach = (int)lanes / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < reach) tree[id] = COMBINE(tree[id], tree[id + (reach << lane_shift)]);
  }
  total = tree[id];
#endif

  if (lane == 0 && index < outer_size) {
    if (splits > 1) {
      partials_out[by_rows ? index * splits + split : split * outer_size + index] = total;
    } else {
$finish
    }
  }
}
