// Follows reductions/moments.cl, and gives a batch's statistics. With RUNS, it updates running
// ones. The result will be (x - mean) * scale + shift, where the shift gives back what rounding
// took from the mean. That matters if the spread is much smaller.

void LOCAL(finish)(LOCAL(acc) a, UNIFORMS, T* mean, T* inv_std, T* scale, T* shift,
#if RUNS
                   T* running_mean, T* running_var,
#endif
                   T gamma, T beta, const clarray_site* site) {
  const T var = a.squares / (T)max(site->reduce_size, (clarray_index)1);
  *mean = a.origin + a.mean;
  *inv_std = 1 / sqrt(var + eps);
  *scale = *inv_std * gamma;
  *shift = beta - ((a.origin - *mean) + a.mean) * *scale;
#if RUNS
  *running_mean = *running_mean * decay + *mean * mean_share;
  *running_var = *running_var * decay + var * var_share;
#endif
}
