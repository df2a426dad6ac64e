// Dropout, which follows philox.cl. Four neighbours share a block of random words, which a GPU's
// work-item works out once for its vector.

CLARRAY_FLATTEN
void NAME(ulong seed, ulong draw, uint threshold, T scale, T x, T* y, const clarray_site* site) {
  uint words[4];
  LOCAL(philox)(seed, (ulong)(site->index >> 2), draw, words);
  const uint a = words[0], b = words[1], c = words[2], d = words[3];
  const uint word = site->index & 2 ? (site->index & 1 ? d : c) : (site->index & 1 ? b : a);
  *y = x * (word < threshold ? 0 : scale);
}
