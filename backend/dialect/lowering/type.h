// The types of the dialect, and how C++ lays them out in memory.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clarray/dtype.h"
#include "runtime/arithmetic.h"

namespace clarray::dialect {

// Where an object lives. C++ has one kind of pointer and OpenCL C has one for each of these, so a
// pointer takes its space from its first value.
enum class Space : uint8_t {
  kPrivate,
  kConstant,  // a const array outside any function
  kGlobal,    // the arrays that the kernel is given
  kShared,
};

// Far memory is reached through pointers that carry their bounds (kernels/dialect/pointer.cl), and
// holds objects as C++ lays them out. Elsewhere a float16 is held as a float.
constexpr bool is_far(Space space) { return space == Space::kGlobal || space == Space::kShared; }

struct Struct;

struct Type {
  enum Form : uint8_t { kVoid, kScalar, kPointer, kArray, kStruct, kRawArray, kIndexer, kList };

  Form form = kVoid;
  Dtype dtype = Dtype::kInt32;  // of a scalar
  bool is_const = false;        // an array's elements have the array's qualifiers
  bool is_volatile = false;
  Space space = Space::kGlobal;  // that a pointer reaches
  bool c_contiguous = true;      // of a raw array
  // The length of an array, or 0 until its initializer gives one; the axes of a raw array.
  int64_t extent = 0;
  const Struct* definition = nullptr;  // of a struct, or of the enum that a scalar is
  std::shared_ptr<const Type> inner;

  bool is_scalar() const { return form == kScalar; }
  bool is_pointer() const { return form == kPointer; }
  bool is_array() const { return form == kArray; }
  bool is_struct() const { return form == kStruct; }
  bool is_object() const { return is_scalar() || is_pointer() || is_array() || is_struct(); }
  bool is_far_pointer() const { return is_pointer() && is_far(space); }
  bool is_integral() const { return is_scalar() && !is_float(dtype); }

  // What a pointer points at, or the element of an array.
  Type target() const;
};

struct Layout {
  int64_t size = 0;
  int64_t alignment = 1;

  // Makes room for a member, and returns its offset.
  int64_t append(const Layout& member);
  int64_t padded_size() const { return round_up(size, alignment); }
};

struct Declarator;
struct Scope;

struct Field {
  std::string_view name;
  Type type;
  int64_t offset = 0;
  const Declarator* declarator = nullptr;
  bool is_mutable = false;
  int64_t private_gap = 0;  // the padding before it in a private struct
};

// A struct, a union or an enum.
struct Struct {
  std::string name;  // for messages
  size_t number = 0;
  Scope* scope = nullptr;
  bool is_complete = false;
  bool is_union = false;
  std::vector<Field> fields;
  Layout layout, private_layout;
  int64_t private_gap = 0;  // after its last field
  int64_t numbers = 0;      // the scalars and pointers that it holds
  int depth = 1;
  bool is_faithful = true;  // a private one has the bytes that C++ would give it
  bool holds_pointer = false;
  std::optional<Dtype> only_dtype;  // of its numbers, if they all have one

  bool has_constructors = false;
  bool starts_as_zero = true;  // neither it nor a field has a constructor or an initializer
  bool has_copy_constructor = false;
  bool has_field_that_copies = false;  // by a constructor or an operator= of the user's
};

inline Type scalar_type(Dtype dtype, bool is_const = false) {
  return {Type::kScalar, dtype, is_const};
}
Type struct_type(const Struct& definition);
Type pointer_to(Type target, Space space);
Type array_of(Type element, int64_t extent);
Type unqualified(Type type);

// The type of a value that is copied. An array, which lies in `space`, gives a pointer.
Type decayed(const Type& type, Space space);

// What an array of arrays finally holds, and how many of those. Any other type is its own leaf.
Type leaf_of(Type type);
int64_t leaf_count(const Type& type);

Layout layout_of(const Type& type);
int64_t size_of(const Type& type);
int64_t count_numbers(const Type& type);
int depth_of(const Type& type);
std::optional<Dtype> dtype_in(const Type& type);  // of all its numbers, if they have one

// Whether they differ at most in the spaces of pointers, and in their own qualifiers.
bool is_same(const Type& a, const Type& b);

// The type as C++ writes it.
std::string describe(const Type& type);

// Equal for two types just when they are the same, qualifiers and spaces included.
std::string signature(const Type& type);

}  // namespace clarray::dialect
