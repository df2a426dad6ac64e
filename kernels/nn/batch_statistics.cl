// Follows reductions/moments.cl, and gives a batch's statistics. With RUNS, it updates running ones.
// `residue` is what rounding took from the mean, which matters if the spread is much smaller.

void LOCAL(finish)(LOCAL(acc) a, UNIFORMS, T* mean, T* residue, T* inv_std,
#if RUNS
                   T* running_mean, T* running_var,
#endif
                   const clarray_site* site) {
  const T var = a.squares / (T)max(site->reduce_size, (clarray_index)1);
  *mean = a.origin + a.mean;
  *residue = (a.origin - *mean) + a.mean;
  *inv_std = 1 / sqrt(var + eps);
#if RUNS
  *running_mean = *running_mean * decay + *mean * mean_share;
  *running_var = *running_var * decay + var * var_share;
#endif
}
