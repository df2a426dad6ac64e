#include "dialect_support.h"

namespace clarray::dialect::testing {
namespace {

struct Mistake {
  const char* operation;
  const char* message;
  const char* preamble = "";
};

void expect_errors(std::initializer_list<Mistake> mistakes) {
  for (const Mistake& mistake : mistakes) {
    EXPECT_TRUE(says(error_of(mistake.operation, mistake.preamble), mistake.message))
        << mistake.operation;
  }
}

TEST(DialectErrors, ShowTheLineAndColumn) {
  EXPECT_EQ(error_of("T a = x;\r\n\t/* \xe6\x97\xa5 */ y = a + z;\r\n"),
            "kernel 'test', operation, line 2, column 18: unknown name 'z'\n"
            "   /* \xe6\x97\xa5 */ y = a + z;\n"
            "                   ^");
  EXPECT_EQ(error_of("y = (x"),
            "kernel 'test', operation, line 1, column 7: expected ')', but the source ends\n"
            "  y = (x\n"
            "        ^");
}

TEST(DialectErrors, PointIntoAMacrosDefinition) {
  EXPECT_TRUE(says(error_of("STEP", "#define STEP \\\n  y = x; \\\n  y += z;"),
                   "preamble, line 3, column 8: unknown name 'z'"));
}

TEST(DialectErrors, ShortenALongLine) {
  const std::string padding(5000, ' ');
  const std::string message = error_of(padding + "y = z;" + padding);
  EXPECT_TRUE(says(message, "column 5005"));
  EXPECT_LT(message.size(), 500U);
}

TEST(DialectErrors, NameBadSyntax) {
  expect_errors({
      {"y = x +", "expected an expression"},
      {"y = x\ny = 1", "expected ';', not 'y'"},
      {"if (x) { y = 1;", "never closed"},
      {"y = 1; }", "not '}'"},
      {"y = x @ 2", "stray '@'"},
      {"y = 09", "malformed"},
      {"y = 1.5.2", "malformed"},
      {"y = 99999999999999999999", "too large"},
      {"float32 z = x", "unknown type 'float32'"},
      {"y = pow<T>(x, 0)", "'pow' takes no template arguments"},
      {"long float z", "do not make a type"},
      {"int f(int k) { return k; }", "must be defined outside any other"},
      {"case 1: y = 1", "directly in the block of a switch"},
  });
}

TEST(DialectErrors, NameBadMeaning) {
  expect_errors({
      {"x = 1", "cannot assign to an input"},
      {"r[0] += 1", "cannot assign to an input"},
      {"const int k = n; k++", "cannot assign to an input or a const"},
      {"i = 0", "cannot be assigned"},
      {"{ int k; } y = k", "unknown name 'k'"},
      {"int k; float k", "already declared"},
      {"y = x % 2", "use fmod"},
      {"y = ~x", "takes an integer"},
      {"y = r", "index it"},
      {"y = r * 2", "'*' cannot take 'raw array of float'"},
      {"y = x[0]", "only a raw parameter"},
      {"int k[] = {1, 2, 3}; y = r[k]", "3 indices for a raw array of 2"},
      {"y = r.shape()[2]", "index 2 is out of range"},
      {"y = r.length()", "no member 'length'"},
      {"int k[n]", "must be a constant integer"},
      {"int k[2] = {1, 2, 3}", "too many values"},
      {"auto k", "needs an initializer"},
      {"y = sqrt(x, x)", "takes 1 argument(s), not 2"},
      {"y = sqrt", "can only be called"},
      {"y = f(x)", "unknown function 'f'"},
      {"atomicAdd(&y, x)", "element of a raw output"},
      {"atomicAdd(&r[0], x)", "element of a raw output"},
      {"T* p = &r[0]", "cannot convert 'const float*' to 'float*'"},
      {"T* p = &y; p = &w[0]", "one pointer cannot reach"},
      {"return x", "no value can be returned"},
      {"switch (x) {}", "takes an integer"},
      {"switch (n) { case 1: case 2 - 1: ; }", "already in the switch"},
      {"switch (n) { case 1: int k = 1; case 2: ; }", "jumps past"},
      {"f(x)", "matches the call f(float)", "void f(T& v) {}"},
      {"f(x, n)", "matches the call f(float, int)", "template <class U> void f(U, U) {}"},
      {"f()", "unknown name 'x'", "T f() { return x; }"},
      {"f()", "unknown function 'g'", "void f() { g(); } void g() {}"},
      {"f()", "no loop here", "void f() { continue; }"},
      {"f()", "must return a value", "int f() { return; }"},
  });
}

TEST(DialectErrors, NameMistakesWithStructs) {
  const char* preamble = R"(
    struct Pair { int a, b; int sum() { return a + b; } static int first() { return a; } };
    template <class U> struct Box { U item; explicit Box(U u) : item(u) {} };
    struct Later;
    namespace space { const int k = 1; })";
  expect_errors({
      {"Pair p; y = p.c", "'Pair' has no member 'c'", preamble},
      {"Pair p = {1, 2, 3}", "too many values for 'Pair'", preamble},
      {"Pair p; y = p", "cannot convert 'Pair' to 'float'", preamble},
      {"Pair p; p + p", "'+' cannot take 'Pair' and 'Pair'", preamble},
      {"const Pair p{}; p.a = 1", "cannot assign to an input or a const", preamble},
      {"const Pair p{}; p.sum()", "no function matches the call sum()", preamble},
      {"Pair::first()", "'a' is a field, and needs an object", preamble},
      {"Box<int> box = 1", "cannot convert 'int' to 'Box<int>'", preamble},
      {"Box<int> box", "no function matches the call Box<int>()", preamble},
      {"Box box(1)", "needs its template arguments", preamble},
      {"Box<1> box(1)", "not the arguments that the template 'Box' takes", preamble},
      {"Later later", "'Later' is not defined", preamble},
      {"y = k", "unknown name 'k'", preamble},
      {"y = nowhere::k", "'nowhere' is no namespace", preamble},
      {"", "'A' is not defined", "struct A { A inner; };"},
      // A mistake that shows inside the library is the user's line's.
      {"\nsqrt(complex<int>(1, 2))", "operation, line 2, column 1: 'sqrt' needs complex<float>"},
  });
}

TEST(DialectErrors, NameWhatIsNotSupported) {
  expect_errors({
      {"y = reinterpret_cast<const T*>(n)[i]", "an integer cannot become a pointer"},
      {"half h = x; y = *(short*)&h", "holds a float16 as a float"},
      {"const T& z = n ? x : r[0]", "several kinds of memory"},
      {"y = threadIdx.x", "'threadIdx' is not supported here"},
      {"y = __shfl_down_sync(~0, x, 1)", "'__shfl_down_sync' is not supported"},
      {"__shared__ T tile[8]", "only a RawKernel has __shared__"},
      {"__syncthreads()", "only a RawKernel has barriers"},
      {"asm(\"trap;\")", "'asm' is not supported"},
      {"printf(\"%d\", x)", "cannot print argument 2 with '%d'"},
      {"printf(\"%n\", &y)", "cannot print"},
      {"printf(\"%f\")", "no argument for '%f'"},
      {"goto done", "'goto' is not supported"},
      {"auto f = [&] {}", "lambdas"},
      {"static int calls = 0", "static variable must be const"},
      {"atomicMax(&w[0], x)", "atomicMax on 'float' is not supported"},
      {"", "inheritance is not supported", "struct A {}; struct B : A {};"},
      {"", "bit-fields", "struct A { int k : 3; };"},
      {"", "a destructor must be empty", "struct A { ~A() { f(); } };"},
      {"", "anonymous structs", "struct A { union { int k; float v; }; };"},
      {"", "a union cannot hold", "union A { half h; short bits; };"},
      {"", "packed structs", "#pragma pack(1)\nstruct A { char c; int k; };"},
      {"", "the attribute 'packed'", "struct __attribute__((packed)) A { int k; };"},
      {"", "variadic templates", "template <class... U> void f(U... u) {}"},
      {"", "pointers to functions", "void f(int (*g)(int)) {}"},
      {"", "must be a const", "__device__ int counter = 0;"},
      {"f(1)", "'f' is recursive", "int f(int k) { return k ? f(k - 1) : 0; }"},
      {"f()", "is recursive", "void g(); void f() { g(); } void g() { f(); }"},
  });
}

TEST(DialectErrors, NameTheSectionOfAReduction) {
  const auto error = [](const ReductionSource& source) {
    return error_from([&] { translate(source, bind("T x", "T y")); });
  };
  EXPECT_TRUE(says(error({"y", "a + b", "y = a"}), "map_expr, line 1, column 1: 'y' is an output"));
  EXPECT_TRUE(says(error({"x", "a + c", "y = a"}), "reduce_expr, line 1, column 5"));
  EXPECT_TRUE(
      says(error({"x", "a + b", "y = x"}), "post_map_expr, line 1, column 5: 'x' is an input"));
  EXPECT_TRUE(says(error({"x", "a + b", "y = a", "0 0"}), "identity, line 1, column 3"));
  EXPECT_TRUE(says(error({"x", "a + b", "y = a", "0", "", "T*"}), "reduce_type, line 1"));
}

TEST(DialectErrors, RefuseClashingParameters) {
  const auto error = [](const char* inputs) {
    return error_from([&] { translate(ElementwiseSource{}, bind(inputs, "T y")); });
  };
  EXPECT_TRUE(says(error("T i"), "'i' is reserved"));
  EXPECT_TRUE(says(error("T y"), "'y' is used twice"));
}

}  // namespace
}  // namespace clarray::dialect::testing
