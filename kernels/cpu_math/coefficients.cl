// Written by scripts/write_coefficients.py. A constant is a pair whose sum has twice the digits. A
// tail is a Chebyshev fit to what a function's first terms leave, highest power first. `turns` is
// the bits of 1 / 2 pi, after as many zeros as the type has bits of fraction.

static __constant float clarray_float_one[] = {0x1p0f, 0x0p0f};
static __constant float clarray_float_two_thirds[] = {0x1.555556p-1f, -0x1.555556p-26f};
static __constant float clarray_float_pi[] = {0x1.921fb6p1f, -0x1.777a5cp-24f};
static __constant float clarray_float_ln2[] = {0x1.62e43p-1f, -0x1.05c61p-29f};
static __constant float clarray_float_ln10[] = {0x1.26bb1cp1f, -0x1.12aabap-25f};
static __constant float clarray_float_log2e[] = {0x1.715476p0f, 0x1.4ae0cp-26f};
static __constant float clarray_float_log10e[] = {0x1.bcb7b2p-2f, -0x1.5b235ep-27f};
static __constant float clarray_float_log10_2[] = {0x1.344136p-2f, -0x1.ec10cp-27f};
static __constant float clarray_float_stirling[] = {0x1.acfe3ap-2f, -0x1.e6d052p-27f};
static __constant float clarray_float_exp_tail[] = {0x1.a129a2p-13f, 0x1.6d43eap-10f,
    0x1.1110dep-7f, 0x1.5554e8p-5f, 0x1.555556p-3f, 0x1p-1f};
static __constant float clarray_float_log_tail[] = {0x1.2eebdap-2f, 0x1.997c1p-2f, 0x1.55555cp-1f};
static __constant float clarray_float_pow_tail[] = {0x1.d81032p-3f, 0x1.247a16p-2f, 0x1.9999a4p-2f};
static __constant float clarray_float_sin_tail[] = {0x1.6b33cp-19f, -0x1.a00964p-13f,
    0x1.111104p-7f, -0x1.555556p-3f};
static __constant float clarray_float_cos_tail[] = {-0x1.2371e6p-22f, 0x1.a00ee8p-16f,
    -0x1.6c16b8p-10f, 0x1.555556p-5f};
static __constant float clarray_float_asin_tail[] = {0x1.13fed4p-5f, 0x1.18f91ep-6f, 0x1.fd8da2p-6f,
    0x1.6d5bbap-5f, 0x1.33343p-4f, 0x1.555554p-3f};
static __constant float clarray_float_atan_tail[] = {-0x1.38de56p-9f, 0x1.ba9f66p-7f,
    -0x1.25dc12p-5f, 0x1.0001c6p-4f, -0x1.6295f8p-4f, 0x1.c3f168p-4f, -0x1.246cd2p-3f,
    0x1.99983cp-3f, -0x1.555554p-2f};
static __constant float clarray_float_erf_tail[] = {0x1.4a569p-14f, -0x1.a45088p-11f, 0x1.54127p-8f,
    -0x1.b7fabap-6f, 0x1.ce2d1p-4f, -0x1.81273ep-2f, 0x1.06eba8p-3f};
static __constant float clarray_float_erfcx_tail[] = {0x1.e518bp-17f, 0x1.13386ap-14f,
    -0x1.a6a198p-13f, -0x1.173676p-11f, 0x1.41f764p-9f, 0x1.a68996p-15f, -0x1.8694fap-6f,
    0x1.7974d2p-4f, -0x1.b0fde6p-3f, 0x1.5d408ap-2f, -0x1.8df4cep-2f, 0x1.03148cp-2f};
static __constant uint clarray_float_turns[] = {0x51, 0x7cc1b727, 0x220a94fe, 0x13abe8fa,
    0x9a6ee06d, 0xb14acc9e, 0x21c820ff};

#if CLARRAY_FP64
static __constant double clarray_double_one[] = {0x1p0, 0x0p0};
static __constant double clarray_double_two_thirds[] = {0x1.5555555555555p-1,
    0x1.5555555555555p-55};
static __constant double clarray_double_pi[] = {0x1.921fb54442d18p1, 0x1.1a62633145c07p-53};
static __constant double clarray_double_ln2[] = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static __constant double clarray_double_ln10[] = {0x1.26bb1bbb55516p1, -0x1.f48ad494ea3e9p-53};
static __constant double clarray_double_log2e[] = {0x1.71547652b82fep0, 0x1.777d0ffda0d24p-56};
static __constant double clarray_double_log10e[] = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
static __constant double clarray_double_log10_2[] = {0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59};
static __constant double clarray_double_stirling[] = {0x1.acfe390c97d69p-2, 0x1.3494bc9001442p-56};
static __constant double clarray_double_exp_tail[] = {0x1.1f7677905de7bp-29, 0x1.af4e828ee7ecfp-26,
    0x1.27e4d98a7648dp-22, 0x1.71de01e7ef159p-19, 0x1.a01a01a787a7fp-16, 0x1.a01a01abff3fbp-13,
    0x1.6c16c16c16136p-10, 0x1.11111111100b1p-7, 0x1.5555555555556p-5, 0x1.5555555555557p-3,
    0x1p-1};
static __constant double clarray_double_log_tail[] = {0x1.2b6776a1bf0b9p-3, 0x1.39fd25d62ab23p-3,
    0x1.7462be245eae3p-3, 0x1.c71c62c42db89p-3, 0x1.2492492e0b70cp-2, 0x1.99999999951f5p-2,
    0x1.5555555555558p-1};
static __constant double clarray_double_pow_tail[] = {0x1.e0499f72e39b9p-4, 0x1.df7a2eafecf14p-4,
    0x1.1118d458653bcp-3, 0x1.3b1395976d2fp-3, 0x1.745d177b22bcfp-3, 0x1.c71c71c6ea01fp-3,
    0x1.2492492492524p-2, 0x1.999999999999ap-2};
static __constant double clarray_double_sin_tail[] = {-0x1.a8fde98c828f5p-41, 0x1.611cd3538e0b8p-33,
    -0x1.ae644c34c0697p-26, 0x1.71de3a4e393c6p-19, -0x1.a01a01a015353p-13, 0x1.11111111110fep-7,
    -0x1.5555555555555p-3};
static __constant double clarray_double_cos_tail[] = {0x1.a999ba25a01f1p-45, -0x1.9390921b29507p-37,
    0x1.1eed8a6b8ce29p-29, -0x1.27e4fb7455f46p-22, 0x1.a01a01a017df2p-16, -0x1.6c16c16c16c0ep-10,
    0x1.5555555555555p-5};
static __constant double clarray_double_asin_tail[] = {0x1.d72b2bc8155f8p-6, -0x1.e6aaa8a0a04ccp-7,
    0x1.1d189408314eep-6, 0x1.65a9c4dfcf8b2p-8, 0x1.52420b04b37bep-7, 0x1.782651caa6547p-7,
    0x1.c9cf07674736ap-7, 0x1.1c4d35cf95421p-6, 0x1.6e8bb1c8209a2p-6, 0x1.f1c71c1db0623p-6,
    0x1.6db6db6e31f13p-5, 0x1.3333333332ecap-4, 0x1.5555555555556p-3};
static __constant double clarray_double_atan_tail[] = {-0x1.8d087295ab9f4p-17,
    0x1.1f0adb240a1fbp-13, -0x1.8a2f3ae537bb1p-11, 0x1.57cc888719aap-9, -0x1.aef1a8e977bf8p-8,
    0x1.a1fe88baf72d4p-7, -0x1.4b974a27ac39fp-6, 0x1.c3ac54a572735p-6, -0x1.147b2825d82f6p-5,
    0x1.3d3f26d5ea7ffp-5, -0x1.60ebd1489b946p-5, 0x1.854a7b99af61dp-5, -0x1.af00bd568a3d2p-5,
    0x1.e1dc0d7679adcp-5, -0x1.1110bfea8ed5ep-4, 0x1.3b13aaf4aba4ap-4, -0x1.745d16f26d0a3p-4,
    0x1.c71c71c472843p-4, -0x1.249249248c7dap-3, 0x1.99999999998f9p-3, -0x1.5555555555555p-2};
static __constant double clarray_double_erf_tail[] = {0x1.05ffd737fb32ep-34, -0x1.389d4f2641625p-30,
    0x1.f7b4bf3b13964p-27, -0x1.5f1ecb6f0764cp-23, 0x1.b9df224ca4b97p-20, -0x1.f4d1e3183f7aep-17,
    0x1.f9a321d5b8e1ep-14, -0x1.c02db3dac435fp-11, 0x1.565bcd0dbaa38p-8, -0x1.b82ce31284ep-6,
    0x1.ce2f21a042b3p-4, -0x1.812746b0379e6p-2, 0x1.06eba8214db69p-3};
static __constant double clarray_double_erfcx_tail[] = {-0x1.319b1d530dcadp-33,
    0x1.f458956040736p-34, 0x1.bf31f78378b23p-30, -0x1.09b9f945893a1p-31, -0x1.628eea17775cfp-27,
    -0x1.d6d048b6148c3p-29, 0x1.a33a6049f426dp-25, 0x1.cd6cf4e779e7p-25, -0x1.ab003f2a86236p-23,
    -0x1.c151392e6baadp-22, 0x1.a177870c0cc98p-21, 0x1.69c018543593ap-19, -0x1.cc10e2c1743d5p-19,
    -0x1.17b9fdf0367fdp-16, 0x1.6ac516916d1bp-16, 0x1.b2033227a8ab7p-14, -0x1.b58adcd47ccebp-13,
    -0x1.2b789a02f9059p-11, 0x1.426c1531efc32p-9, 0x1.2387225ba8acfp-14, -0x1.86984b2e3a576p-6,
    0x1.79703b437f68ap-4, -0x1.b0fdddbee44f7p-3, 0x1.5d40a2324c5ep-2, -0x1.8df4cdbd61a96p-2,
    0x1.03148b5f9261dp-2};
static __constant double clarray_double_stirling_tail[] = {0x1.4bffc9d8b455bp-8,
    -0x1.ef8d748aeb0f2p-10, 0x1.b92c33f9445e5p-11, -0x1.38134d4f8896fp-11, 0x1.a01a017dcf9e1p-11,
    -0x1.6c16c16c149f4p-9, 0x1.5555555555555p-4};
static __constant double clarray_double_lgamma1_tail[] = {0x1.32d295e84bb16p-4,
    -0x1.4a822b4dd1c6bp-4, 0x1.551d08a9e8cadp-4, -0x1.7436aa16dace3p-4, 0x1.9a02b46644157p-4,
    -0x1.c8075af0a3875p-4, 0x1.010b362123137p-3, -0x1.2703a138395e7p-3, 0x1.5b40cb1066b3dp-3,
    -0x1.a8b9c17b141c2p-3, 0x1.151322ac7d7a7p-2, -0x1.9a4d55beab1fbp-2, 0x1.a51a6625307d3p-1,
    -0x1.2788cfc6fb619p-1};
static __constant double clarray_double_lgamma2_tail[] = {-0x1.7c32c72e4e52ep-15,
    0x1.a4e01ac2d80f1p-14, -0x1.d3fa144f10e1dp-13, 0x1.0b34d21075ce4p-11, -0x1.38ac5cd7306e1p-10,
    0x1.7add6f7ef0c3fp-9, -0x1.e404fc2173a14p-8, 0x1.51322ac7c5944p-6, -0x1.13e001a55760bp-4,
    0x1.4a34cc4a60faap-2, 0x1.b0ee6072093cep-2};
static __constant ulong clarray_double_turns[] = {0x28b, 0xe60db9391054a7f0, 0x9d5f47d4d377036d,
    0x8a5664f10e4107f9, 0x458eaf7aef1586dc, 0x91b8e909374b8019, 0x24bba827464873f8,
    0x77ac72c4a69cfba2, 0x8d7d4baed1213a6, 0x71c09ad17df904e6, 0x4758e60d4ce7d272,
    0x117e2ef7e4a0ec7f, 0xe25fff7816603fbc, 0xbc462d6829b47db4, 0xd9fb3c9f2c26dd3d,
    0x18fd9a797fa8b5d4, 0x9eeb1faf97c5ecf4, 0x1ce7de294a4ba9af, 0xed7ec47e35742158};
#endif
