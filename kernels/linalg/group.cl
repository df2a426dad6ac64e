// Opens the bodies that a whole work-group calls (backend/ops/grid.h). A group of one, as on a CPU,
// has no barriers.

#if GROUP == 1
#define ITEM 0
#define MEET(fence)
#else
#define ITEM ((int)get_local_id(0))
#define MEET(fence) barrier(fence)
#endif

