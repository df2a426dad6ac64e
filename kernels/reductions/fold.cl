// A reduction that folds terms into one number of type A.
//   INPUTS  the parameters that TERM reads
//   START   the identity; FOLD joins `a` and `b`; RESULT turns the total `a` into a T.

typedef A LOCAL(acc);

A LOCAL(identity)(const clarray_site* site) { return START; }
A LOCAL(combine)(A a, A b, const clarray_site* site) { return FOLD; }
A LOCAL(add)(A a, INPUTS, const clarray_site* site) { return LOCAL(combine)(a, TERM, site); }
void LOCAL(finish)(A a, T* y, const clarray_site* site) { *y = (T)(RESULT); }
