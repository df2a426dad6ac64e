// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): four random words for each key and 128-bit
// counter. It uses neither vectors nor mul_hi, so that a CPU can vectorise a loop around it.

void LOCAL(philox)(ulong key, ulong counter_low, ulong counter_high, uint* words) {
  uint x = (uint)counter_low, y = (uint)(counter_low >> 32);
  uint z = (uint)counter_high, w = (uint)(counter_high >> 32);
  uint key0 = (uint)key, key1 = (uint)(key >> 32);
#pragma unroll
  for (int pass = 0; pass < 10; ++pass, key0 += 0x9E3779B9u, key1 += 0xBB67AE85u) {
    const ulong first = (ulong)z * 0xCD9E8D57u, second = (ulong)x * 0xD2511F53u;
    x = (uint)(first >> 32) ^ y ^ key0, y = (uint)first;
    z = (uint)(second >> 32) ^ w ^ key1, w = (uint)second;
  }
  words[0] = x, words[1] = y, words[2] = z, words[3] = w;
}

