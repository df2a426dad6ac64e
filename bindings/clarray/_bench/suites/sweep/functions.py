"""The calls of everything but plain ufuncs. call.py has the notation, and operands.py the names."""

from clarray._bench.suites.sweep.call import parse

_CUBIC = 1.5  # in the elements of a square matrix

_FACTORISATIONS = """
    linalg.cholesky(M); linalg.inv(M); linalg.solve(M, y); linalg.solve(M, N); linalg.det(M)
    linalg.slogdet(M); linalg.tensorinv(M, 1); linalg.tensorsolve(M, y); abs(linalg.qr(M)[1])
    linalg.eigh(M)[0]; linalg.eigvalsh(M); linalg.svd(M)[1]; linalg.svdvals(M); linalg.pinv(M)
    linalg.lstsq(M, y, rcond=None)[0]; linalg.cond(M); linalg.matrix_rank(M)
    sort(linalg.eig(Small)[0].real); sort(linalg.eigvals(Small).real)
    scipy_linalg.solve_triangular(M, N) ~ linalg.solve(triu(M), N)
"""
_MATRIX_PRODUCTS = """
    matmul(A, B); dot(A, B); inner(A, B); tensordot(A, B, 1); linalg.matrix_power(M, 5)
    einsum('ij,kj->ik', A, B, optimize=True); linalg.multi_dot([M, N, M])
    cov(A, dtype=A.dtype); corrcoef(A, dtype=A.dtype)
"""
_SUMS = """
    dot(p, q); vdot(p, q); matmul(A, v); matvec(A, v); vecmat(v, A); vecdot(A, B); trace(M)
    einsum('ij,ij->i', A, B); linalg.trace(M); linalg.norm(a); linalg.norm(A, axis=0)
    linalg.vector_norm(a); linalg.matrix_norm(A); linalg.inv(Stack); linalg.det(Stack)
    matmul(Stack, Stack)
"""
_SCANS = """
    cumsum(a); cumsum(A, 0); cumsum(A, 1); cumulative_sum(a); nancumsum(a); add.accumulate(a)
    add.reduceat(a, starts); unwrap(unit)
"""
_REDUCTIONS = """
    sum(p); sum(A, 0); sum(A, 1); sum(ints); add.reduce(p); prod(signs); mean(p); mean(A, 0)
    var(a); var(A, 0); std(a); std(A, 1); average(p, weights=q); trapezoid(p)
    max(a); max(A, 0); min(a); min(A, 1); ptp(a); argmax(a); argmax(A, 0); argmin(a); argmin(A, 1)
    all(p); any(mask); count_nonzero(mask); allclose(a, a); array_equal(a, a); array_equiv(a, a)
    nansum(gappy); nanprod(signs); nanmean(gappy); nanvar(gappy); nanstd(gappy)
    nanmax(gappy); nanmin(gappy); nanargmax(gappy); nanargmin(gappy)
    cumprod(signs); cumulative_prod(signs); nancumprod(signs); apply_over_axes(sum, Cube, (0, 2))
    product(signs) ~ prod(signs); cumproduct(signs) ~ cumprod(signs)
    apply_along_axis(sum, 1, Small); reduction_kernel(a) ~ sum(a * a)
"""
_ORDERING = """
    sort(a); sort(i); sort(A, 0); sort(A, 1); argsort(distinct); argsort(Permutations, 1)
    msort(a) ~ sort(a); sort_complex(z); lexsort(Keys); searchsorted(grid, a); digitize(a, grid)
    partition(a, n // 2)[n // 2]; argpartition(distinct, n // 2)[n // 2]
    median(p); median(A, 1); nanmedian(gappy); percentile(p, 30); quantile(p, 0.3)
    nanpercentile(gappy, 30); nanquantile(gappy, 0.3)
    unique(a); unique(labels); unique_all(labels); unique_counts(labels); unique_inverse(labels)
    sort(unique_values(labels)); isin(i, j); isin(i, picks); in1d(i, j) ~ isin(i, j)
    intersect1d(i, j); setdiff1d(i, j); setxor1d(i, j); union1d(a, b)
    bincount(labels); bincount(i); histogram(a, 64, (-4, 4)); histogram_bin_edges(a, 64)
    histogram2d(a, b, 16, [(-4, 4)] * 2); histogramdd(Points, 8, [(-4, 4)] * 3)
"""
_INDEXING = """
    a[i]; a[mask]; A[picks]; A[:, picks]; take(a, i); take_along_axis(A, Picks, 1)
    compress(mask, a); extract(mask, a); choose(bits, Pair)
    nonzero(mask); flatnonzero(mask); argwhere(mask); where(mask, a, b); where(mask)
    select([mask, mask2], [a, b]); piecewise(a, [mask], [1, 2]); trim_zeros(a)
    a[shuffled] = b; a[mask] = 0; put(a, shuffled, b); put_along_axis(A, Permutations, B, 1)
    putmask(a, mask, b); place(a, mask, b); fill_diagonal(A, 1); copyto(a, b); a.fill(1)
    copyto(a, b, where=mask); add.at(a, i, b); maximum.at(a, i, b)
    cupyx.scatter_add(a, i, b) ~ add.at(a, i, b)
    cupyx.scatter_add(A, picks, B) ~ add.at(A, picks, B)
    cupyx.scatter_max(a, i, b) ~ maximum.at(a, i, b)
    cupyx.scatter_min(a, i, b) ~ minimum.at(a, i, b)
    unravel_index(i, (side + 2, side + 2)); ravel_multi_index((bits, labels), (2, 1000))
    indices((side, side)); diag_indices(n); diag_indices_from(A); mask_indices(side, triu)
    tril_indices(side); triu_indices(side); tril_indices_from(A); triu_indices_from(A)
"""
_COPIES = """
    copy(a); array(a); astype(a, float16); ascontiguousarray(A.T); asfortranarray(A); A.flatten()
    require(A, requirements='F'); asarray_chkfinite(a); asfarray(ints) ~ ints.astype(float64)
    array(host); asnumpy(a) ~ a; a.get() ~ a; a.tobytes(); ints.byteswap()
    concatenate([a, b]); concatenate([A, B], 1); stack([a, b], 1); hstack([a, b]); vstack([A, B])
    row_stack([A, B]) ~ vstack([A, B]); dstack([A, B]); column_stack([a, b]); block([[A], [B]])
    r_[a, b]; c_[a, b]; append(a, b); insert(a, 5, 1); delete(a, 5); delete(a, picks)
    resize(a, (side, side + 9)); tile(a, 2); repeat(a, 2); roll(a, 5); roll(A, (3, 5), (0, 1))
    pad(A, 2); pad(A, 2, 'reflect'); tril(A); triu(A); diag(v); diagflat(v); meshgrid(u, v)
    packbits(mask); unpackbits(octets); fft.fftshift(A); fft.ifftshift(A)
"""
_ARITHMETIC = """
    add(ints, ints2); floor_divide(ints, small); remainder(ints, small); power(small, small)
    add(A, v); multiply(a, 2); multiply(z, w); divide(z, w); absolute(z); exp(z); sqrt(z)
    conjugate(z); angle(z); iscomplex(z); isreal(z); real_if_close(z); isclose(a, b)
    clip(a, -1, 1); around(a); round_(a) ~ around(a); nan_to_num(gappy); cupyx.rsqrt(p) ~ p**-0.5
    diff(a); ediff1d(a); gradient(A); interp(a, grid, table); convolve(a, taps); correlate(a, taps)
    outer(u, v); linalg.outer(u, v); add.outer(u, v); kron(Block, Block); vander(unit, 4)
    cross(Points, Points2); linalg.cross(Points, Points2)
    vectorized(a) ~ where(a > 0, a, a * a); elementwise_kernel(a, b) ~ a * b + a
"""
_POLYNOMIALS = """
    polyadd(a, b); polysub(a, b); polymul(p, taps); polyval(terms, a); poly(zeros_of)
    polynomial.polynomial.polyval(a, terms); polynomial.polynomial.polyvalfromroots(a, terms)
    polynomial.polynomial.polyvander(unit, 3); polynomial.polynomial.polycompanion(v)
    polynomial.polyutils.as_series([a, b]); polynomial.polyutils.trimcoef(a)
    polynomial.polyutils.trimseq(a); polyfit(a[::16], p[::16], 3)
"""
_CREATION = """
    zeros(n, float32); ones(n, float32); full(n, 2, float32); zeros_like(a); ones_like(a)
    full_like(a, 2); eye(side, dtype=float32); identity(side, float32); tri(side, dtype=float32)
    arange(n); linspace(0, 1, n); logspace(0, 1, n); geomspace(1, 9, n); mgrid[:side, :side]
    ogrid[:n, :n]; fromfunction(plus, (side, side)); fft.fftfreq(n); fft.rfftfreq(n)
    bartlett(n); blackman(n); hamming(n); hanning(n); kaiser(n, 5)
"""
_TRANSFORMS = """
    fft.fft(ComplexRows); fft.ifft(ComplexRows); fft.rfft(Rows); fft.irfft(Spectra)
    fft.hfft(Spectra); fft.ihfft(Rows); fft.fft2(ComplexImage); fft.ifft2(ComplexImage)
    fft.fftn(ComplexImage); fft.ifftn(ComplexImage); fft.rfft2(Image); fft.irfft2(Spectrum)
    fft.rfftn(Image); fft.irfftn(Spectrum)
"""
_VIEWS = """
    a[1:]; A[1]; A.T; A.mT; reshape(A, -1); ravel(A); transpose(A); matrix_transpose(A)
    swapaxes(A, 0, 1); moveaxis(Cube, 0, 2); rollaxis(Cube, 2); expand_dims(a, 0); squeeze(A)
    flip(a); fliplr(A); flipud(A); rot90(A); diagonal(A); linalg.diagonal(A); real(z); imag(z)
    atleast_1d(a); atleast_2d(a); atleast_3d(a); broadcast_to(v, (3, side)); broadcast_arrays(A, v)
    split(a, [5]); array_split(a, 3); hsplit(A, [2]); vsplit(A, [2]); dsplit(Cube, [2])
    unstack(Keys); a.view(int32); asarray(a); asanyarray(a); ix_(picks, picks); a[0].item()
    lib.stride_tricks.as_strided(a, (5,), a.strides); lib.stride_tricks.sliding_window_view(a, 3)
"""
# Each is drawn both from `random` and from a Generator.
_DISTRIBUTIONS = """
    beta(2, 3, n); binomial(20, 0.3, n); chisquare(3, n); dirichlet(shares, n // 4)
    exponential(2, n); f(3, 5, n); gamma(2.5, 1, n); geometric(0.3, n); gumbel(0, 1, n)
    hypergeometric(20, 30, 10, n); laplace(0, 1, n); logistic(0, 1, n); lognormal(0, 1, n)
    logseries(0.6, n); multinomial(5, shares, n // 4); negative_binomial(5, 0.4, n)
    multivariate_normal(terms, Covariance, n // 4); noncentral_chisquare(3, 2, n)
    noncentral_f(3, 5, 2, n); normal(0, 1, n); pareto(3, n); poisson(100, n); power(3, n)
    rayleigh(1, n); standard_cauchy(n); standard_exponential(n); standard_gamma(2.5, n)
    standard_normal(n); standard_t(5, n); triangular(0, 1, 3, n); uniform(-1, 1, n)
    vonmises(0, 2, n); wald(1, 2, n); weibull(2, n); zipf(3, n); random(n); bytes(n)
    choice(a, n); permutation(n); shuffle(a)
"""
_OTHER_DRAWS = """
    random.rand(n); random.randn(n); random.randint(0, 1000, n); random.random_integers(1, 6, n)
    state.tomaxint(n); rng.integers(0, 1000, n); rng.permuted(A, axis=1)
    rng.multivariate_hypergeometric([9, 8, 7, 6], 10, n // 4)
"""

# Those with the longest calls come first, so that a rehearsal's processes end together.
CALLS = [
    *parse("linalg", _FACTORISATIONS, order=_CUBIC, is_summed=True),
    *parse("products", _MATRIX_PRODUCTS, order=_CUBIC, is_summed=True),
    *parse("ordering", _ORDERING),
    *parse("products", _SUMS, is_summed=True),
    *parse("scans", _SCANS, is_summed=True),
    *parse("reductions", _REDUCTIONS),
    *parse("transforms", _TRANSFORMS),
    *parse("polynomials", "sort(roots(terms).real)", only_tiny=True),
    *parse("polynomials", _POLYNOMIALS),
    *parse("indexing", _INDEXING),
    *parse("copies", _COPIES, is_exact=True),
    *parse("copies", "a.set(host) ~ host", is_exact=True, takes_strides=False),
    *parse("arithmetic", _ARITHMETIC),
    *parse("creation", _CREATION),
    *parse("creation", "empty(n, float32); empty_like(a)", is_undefined=True, only_tiny=True),
    *parse("views", _VIEWS, is_exact=True, only_tiny=True),
    *(
        call
        for source in ("random", "rng")
        for draw in parse("", _DISTRIBUTIONS)
        for call in parse("random", f"{source}.{draw.text}", is_undefined=True)
    ),
    *parse("random", _OTHER_DRAWS, is_undefined=True),
]
