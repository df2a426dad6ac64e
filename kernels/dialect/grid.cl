// What a RawKernel in CUDA C starts with. The translator first defines
//   USER_CHECKS     0 if indices are not to be checked
//   USER_WORDS      the words that hold a bit for each of the user's lines that has a check
//   USER_VARIABLES  the module's __device__ and __constant__ variables, and at least 1

#ifdef __clang__
#define USER_INLINE __attribute__((always_inline))
#else
#define USER_INLINE
#endif

// backend/engine/faults.cpp turns it into an exception. `value` is the line of a bad access.
#define CLARRAY_FAULT_ACCESS 16

// What every function is given.
typedef struct {
  clarray_site base;
  __local uchar* shared;
  __local uchar* dynamic_shared;
  int dynamic_bytes;
  __global uchar* variables[USER_VARIABLES];
  uint missed[USER_WORDS];
  int is_skipping;  // this thread only keeps the others company at the barriers (lowering/steps.h)
  __local uint* votes;
  uint turn;
} user_thread;

void user_open_votes(__local uint* votes, user_thread* site) {
  site->votes = votes;
  if (get_local_id(0) + get_local_id(1) + get_local_id(2) == 0) votes[0] = votes[1] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Whether any thread of the block says yes. A slot is written again only two barriers later, when
// all have read it, and holds the number of its turn so that it needs no clearing.
int user_vote(int yes, user_thread* site) {
  const uint turn = ++site->turn;
  if (yes) site->votes[turn & 1] = turn;
  barrier(CLK_LOCAL_MEM_FENCE);
  return site->votes[turn & 1] == turn;
}

// The names that checks.cl has. Here a check only sets a bit, which the thread reports as it ends.
// With no branch and no store, it leaves the compiler free to hoist it and to batch the loads.
typedef clarray_index user_index;
#define USER_IS_BELOW(index, limit) (!USER_CHECKS || CLARRAY_IS_BELOW(index, limit))
#define USER_WITNESS uint* missed, uint bit
#define USER_WITNESSED missed, bit

user_index user_narrow(long steps) {
  return !USER_CHECKS || steps == (user_index)steps ? (user_index)steps : INT_MIN;
}

int user_allows(user_index index, user_index limit, user_index extent, USER_WITNESS) {
  const int is_inside = USER_IS_BELOW(index, limit);
  *missed |= is_inside ? 0 : bit;
  return is_inside;
}

int user_checked_index(user_index index, int extent, USER_WITNESS) {
  return user_allows(index, extent, extent, USER_WITNESSED) ? (int)index : 0;
}

void user_report(const user_thread* site, int word, __constant uint* lines) {
  const uint missed = site->missed[word];
  if (missed == 0) return;
  clarray_fault(&site->base, CLARRAY_FAULT_ACCESS, lines[32 * word + 31 - clz(missed & -missed)], 0);
}
