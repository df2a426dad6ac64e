// One pass of a reduction on a GPU. The engine fills in the names that follow a dollar sign.
//
// A work-item loads a vector at a time: TERMS neighbouring terms of one output, or one term of each
// of OUTPUTS neighbouring outputs. Those outputs are its unit. A row of outputs has `row_units`,
// the last of which may be short.
//
// Each output has `terms` terms, cut into `splits` runs of `chunk`. A work-group takes one split of
// one of `tiles` tiles of units. Within it, `lanes` work-items share each unit, taking vectors in
// turn, and then combine their sums in a tree. `lane_shift` and `slot_shift` place the lane and the
// unit in the local id, so that neighbours read neighbouring memory.
//
// With one split, the pass writes the outputs. Otherwise it writes partial results, which the next
// pass reads (`from_partials`). An output's partials are adjacent if `by_rows`.
//
// COOPERATIVE is 0 on devices where barriers are slow; each work-item then acts as a group of one.

#define TERMS $terms_at_once
#define OUTPUTS $outputs_at_once
#define COOPERATIVE $cooperative
#define BLOCK_STEPS 32  // summed apart from the total, which keeps rounding error small
#define AHEAD (OUTPUTS == 1 ? 4 : 2)  // partial results loaded at once, since their pass is all latency

typedef $accumulator accumulator;
#define IDENTITY $identity
#define COMBINE(a, b) $combine
#define TURN_TO(output) site.index = index + min((output), last_lane)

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
  const int slots = (int)get_local_size(0) >> lane_bits;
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
  const clarray_index split = splits > 1 ? group / tiles : 0;
  const clarray_index unit = (group - split * tiles) * slots + slot;
#if $ragged
  const clarray_index row_length = $row_length, row_units = (row_length + OUTPUTS - 1) / OUTPUTS;
  const clarray_index row = unit / row_units, column = (unit - row * row_units) * OUTPUTS;
  const clarray_index index = row * row_length + column;
  const int last_lane = (int)min(row_length - column, (clarray_index)OUTPUTS) - 1;
#else
  const clarray_index index = unit * OUTPUTS;
  const int last_lane = OUTPUTS - 1;
#endif
  const clarray_index end = index < outer_size ? min(terms, (split + 1) * chunk) : 0;
$locate_output

  accumulator totals[OUTPUTS], blocks[TERMS * OUTPUTS];
  for (int n = 0; n < OUTPUTS; ++n) TURN_TO(n), totals[n] = IDENTITY;
  if (from_partials) {
    for (clarray_index term = split * chunk + lane; term < end;) {
      for (int n = 0; n < OUTPUTS; ++n) TURN_TO(n), blocks[n] = IDENTITY;
      for (int step = 0; step < BLOCK_STEPS && term < end; step += AHEAD, term += AHEAD * stride) {
        for (int n = 0; n < OUTPUTS; ++n) {
          TURN_TO(n);
          accumulator partials[AHEAD];
          for (int k = 0; k < AHEAD; ++k) {
            const clarray_index at = min(term + k * stride, end - 1);
            partials[k] = partials_in[by_rows ? site.index * terms + at : at * outer_size + site.index];
          }
          for (int k = 0; k < AHEAD; ++k) {
            if (term + k * stride < end) blocks[n] = COMBINE(blocks[n], partials[k]);
          }
        }
      }
      for (int n = 0; n < OUTPUTS; ++n) TURN_TO(n), totals[n] = COMBINE(totals[n], blocks[n]);
    }
  } else {
    clarray_index term = split * chunk + lane * TERMS;
    int steps = term + TERMS <= end ? ((int)(end - TERMS - term) / TERMS >> lane_bits) + 1 : 0;
    while (steps > 0) {
      const int count = min(steps, BLOCK_STEPS);
      steps -= count;
      for (int n = 0; n < TERMS * OUTPUTS; ++n) TURN_TO(n), blocks[n] = IDENTITY;
#if COOPERATIVE
#pragma unroll 4
#endif
      for (int step = 0; step < count; ++step, term += stride * TERMS) {
        site.added = step;
$all_lanes
      }
      for (int n = TERMS - 1; n > 0; --n) {
        blocks[(n - 1) / 2] = COMBINE(blocks[(n - 1) / 2], blocks[n]);
      }
      for (int n = 0; n < OUTPUTS; ++n) TURN_TO(n), totals[n] = COMBINE(totals[n], blocks[n]);
    }
#if $has_tail
    if (term < end) {
      blocks[0] = IDENTITY;
      for (site.added = 0; term < end; ++term, ++site.added) {
$one_lane
      }
      totals[0] = COMBINE(totals[0], blocks[0]);
    }
#endif
  }

#if COOPERATIVE
  const int items = (int)get_local_size(0);
  for (int reach = (int)lanes / 2; reach > 0; reach /= 2) {
    if (lane >= reach && lane < 2 * reach) {
      for (int n = 0; n < OUTPUTS; ++n) tree[n * items + id] = totals[n];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < reach) {
      for (int n = 0; n < OUTPUTS; ++n) {
        TURN_TO(n);
        totals[n] = COMBINE(totals[n], tree[n * items + id + (reach << lane_shift)]);
      }
    }
  }
#endif

  if (lane != 0 || index >= outer_size) return;
  if (splits > 1) {
    for (int n = 0; n < OUTPUTS; ++n) {
      TURN_TO(n);
      partials_out[by_rows ? site.index * splits + split : split * outer_size + site.index] =
          totals[n];
    }
  } else {
$finish
  }
}
