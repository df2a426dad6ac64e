#include "dialect/lowering/operators.h"

#include <algorithm>

#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/spelling.h"
#include "dialect/syntax/tree.h"

namespace clarray::dialect {
namespace {

// A chain such as `a + b - c` shares one pair of parentheses, and grows in place.
Value infix(Dtype dtype, Value left, std::string_view op, std::string_view right) {
  Value result = scalar_value(dtype, std::move(left.code));
  result.precedence = static_cast<uint8_t>(precedence_of(op));
  if (left.precedence == result.precedence) {
    result.code.pop_back();
  } else {
    result.code.insert(0, "(");
  }
  result.code += fmt::format(" {} {})", op, right);
  return result;
}

// A compiler may assume that signed arithmetic never overflows, and act on that in the ops that
// fuse with this one. So it is done unsigned: `((int)((uint)a + b - c))`, which also grows in
// place.
Value wrapping_infix(Dtype dtype, Value left, std::string_view op, std::string_view right) {
  constexpr int kWrapping = 128;  // sets these chains apart from the others
  Value result = scalar_value(dtype, std::move(left.code));
  result.precedence = static_cast<uint8_t>(precedence_of(op) + kWrapping);
  if (left.precedence == result.precedence) {
    result.code.resize(result.code.size() - 2);
  } else {
    result.code.insert(0, fmt::format("(({0})((u{0})", value_type(dtype)));
  }
  result.code += fmt::format(" {} {}))", op, right);
  return result;
}

Value call_integer_support(Emitter& out, std::string_view function, const Value& left,
                           const Value& right) {
  const Dtype dtype = left.type.dtype;
  return scalar_value(dtype, fmt::format("{}({}, {})", out.support("integer", function, dtype),
                                         left.code, right.code));
}

// Whether `clarray_index` holds every value of a divisor that is not yet converted.
bool is_index_divisor(const Value& value) {
  if (value.fits_index || promoted(value.type.dtype) == Dtype::kInt32) return true;
  return value.constant && value.constant->integer == static_cast<int32_t>(value.constant->integer);
}

// 64-bit division is many times slower than 32-bit on GPUs, so a dividend that is known to fit
// in `clarray_index` is divided in that type.
Value divide_integers(Emitter& out, std::string_view op, Value left, Value right,
                      bool has_index_divisor) {
  const Dtype dtype = left.type.dtype;
  const std::string_view function = op == "/" ? "user_divide" : "user_remainder";
  const bool cannot_trap =
      right.constant && !right.constant->is_zero() && right.constant->integer != -1;
  if (dtype != Dtype::kInt64 || !left.fits_index || !has_index_divisor) {
    Value result = cannot_trap ? infix(dtype, std::move(left), op, right.code)
                               : call_integer_support(out, function, left, right);
    result.fits_index = dtype == Dtype::kInt64 && op == "%" && has_index_divisor;
    return result;
  }
  if (cannot_trap) {
    return index_value(
        fmt::format("((clarray_index){} {} (clarray_index){})", left.code, op, right.code));
  }
  out.require("integer", "index", "clarray_index");
  return index_value(fmt::format("{}_index((clarray_index){}, (clarray_index){})", function,
                                 left.code, right.code));
}

Value shift(Emitter& out, std::string_view op, Value left, Value count) {
  const Dtype dtype = left.type.dtype;
  if (count.constant && static_cast<uint64_t>(count.constant->integer) < 8U * itemsize(dtype)) {
    return infix(dtype, std::move(left), op, std::to_string(count.constant->integer));
  }
  return call_integer_support(out, op == "<<" ? "user_shift_left" : "user_shift_right", left,
                              count);
}

Value arithmetic(Emitter& out, std::string_view op, Value left, Value right) {
  const Dtype common = common_dtype(left.type.dtype, right.type.dtype);
  if (is_float(common) && is_among(op, "% & | ^ << >>")) {
    out.fail("'{}' takes integers, not '{}' and '{}'{}", op, describe(left.type),
             describe(right.type), op == "%" ? "; use fmod" : "");
  }
  const Dtype dtype = is_shift(op) ? promoted(left.type.dtype) : common;
  const bool has_index_divisor = is_index_divisor(right);
  left = convert(out, std::move(left), dtype);
  right = convert(out, std::move(right), is_shift(op) ? Dtype::kUInt64 : dtype);

  if (left.constant && right.constant)
    return out.literal(fold(op, *left.constant, *right.constant));
  if (is_shift(op)) return shift(out, op, std::move(left), std::move(right));
  if (!is_float(dtype) && is_among(op, "/ %")) {
    return divide_integers(out, op, std::move(left), std::move(right), has_index_divisor);
  }
  if (op == "/" && right.constant && right.constant->is_zero()) {
    // The same value, where llvmpipe makes the quotient undefined.
    const Constant infinity = fold(op, real_constant(dtype, 1), *right.constant);
    return infix(dtype, std::move(left), "*", out.literal(infinity).code);
  }
  if (out.has_checks && kind_of(dtype) == Kind::kSigned && is_among(op, "+ - *")) {
    return wrapping_infix(dtype, std::move(left), op, right.code);
  }
  return infix(is_comparison(op) ? Dtype::kBool : dtype, std::move(left), op, right.code);
}

Value logical(Emitter& out, std::string_view op, Value left, Value right) {
  left = convert(out, std::move(left), Dtype::kBool);
  right = convert(out, std::move(right), Dtype::kBool);
  if (left.constant) return left.constant->is_zero() == (op == "&&") ? left : right;
  return infix(Dtype::kBool, std::move(left), op, right.code);
}

// The type to which two pointers, or a pointer and null, both convert.
Type common_pointer(const Value& a, const Value& b) {
  const Type& type = a.type.is_pointer() ? a.type : b.type;
  Type target = type.target();
  if (b.type.is_pointer()) {
    target.is_const |= b.type.inner->is_const;
    target.is_volatile |= b.type.inner->is_volatile;
  }
  return pointer_to(std::move(target), type.space);
}

Value pointer_arithmetic(Emitter& out, std::string_view op, Value left, Value right) {
  if (op == "+") {
    if (!left.type.is_pointer()) std::swap(left, right);
    return advance(out, std::move(left), std::move(right));
  }
  if (op == "-" && left.type.is_pointer() && right.type.is_integral()) {
    return advance(out, std::move(left), prefix(out, op, convert(out, right, Dtype::kInt64)));
  }
  const bool is_difference = op == "-" && left.type.is_pointer() && right.type.is_pointer();
  if (!is_difference && !is_comparison(op)) out.fail("'{}' cannot take a pointer here", op);
  if (is_null_constant(left)) std::swap(left, right);
  if (is_null_constant(right) && is_among(op, "== !=")) {
    left = convert(out, std::move(left), Dtype::kBool);
    return op == "!=" ? left : prefix(out, "!", std::move(left));
  }
  if (!right.type.is_pointer()) out.fail("'{}' cannot take a pointer and a number", op);
  const Type type = common_pointer(left, right);
  const std::string code = fmt::format("({} {} {})", position_of(out, convert(out, left, type)), op,
                                       position_of(out, convert(out, right, type)));
  if (!is_difference) return scalar_value(Dtype::kBool, code);
  const int64_t unit = type.is_far_pointer() ? std::max<int64_t>(size_of(*type.inner), 1) : 1;
  return scalar_value(Dtype::kInt64, fmt::format("((long){} / {})", code, unit));
}

}  // namespace

Value prefix(Emitter& out, std::string_view op, Value operand) {
  if (op == "&") return address_of(out, std::move(operand));
  if (op == "*") return dereference(out, std::move(operand));
  if (op.size() == 2)
    return assign(out, op == "++" ? "+=" : "-=", std::move(operand), out.integer(1));

  if (op == "+" && operand.decayed().is_pointer()) return read(out, std::move(operand));

  const Dtype dtype = op == "!" ? Dtype::kBool : promoted(operand.type.dtype);
  operand = convert(out, std::move(operand), dtype);
  if (op == "~" && is_float(dtype))
    out.fail("'~' takes an integer, not '{}'", describe(operand.type));
  if (operand.constant) return out.literal(fold(op, *operand.constant));
  if (op == "-" && kind_of(dtype) == Kind::kSigned) {
    return wrapping_infix(dtype, scalar_value(dtype, "0"), op, operand.code);
  }
  return scalar_value(dtype, fmt::format("({}{})", op, operand.code));
}

Value postfix(Emitter& out, std::string_view op, Value place) {
  Sequence sequence(out);
  place = sequence.pin(std::move(place));
  const Value before = sequence.save(place);
  sequence.run(write(out, place, binary(out, op.substr(1), before, out.integer(1))));
  return sequence.finish(before);
}

Value binary(Emitter& out, std::string_view op, Value left, Value right) {
  if (op == "&&" || op == "||") return logical(out, op, std::move(left), std::move(right));
  left = read(out, std::move(left));
  right = read(out, std::move(right));
  if (left.type.is_scalar() && right.type.is_scalar() && op != ",") {
    return arithmetic(out, op, std::move(left), std::move(right));
  }
  const auto is_operand = [&](const Type& type) {
    return type.is_scalar() || type.is_pointer() ||
           (op == "," && (type.form == Type::kVoid || type.is_struct()));
  };
  if (!is_operand(left.type) || !is_operand(right.type)) {
    out.fail("'{}' cannot take '{}' and '{}'", op, describe(left.type), describe(right.type));
  }
  if (op != ",") return pointer_arithmetic(out, op, std::move(left), std::move(right));
  Sequence sequence(out);
  sequence.run(left);
  return sequence.finish(std::move(right));
}

Value assign(Emitter& out, std::string_view op, Value place, Value value) {
  if (op == "=") return write(out, place, std::move(value));
  Sequence sequence(out);
  place = sequence.pin(std::move(place));
  op.remove_suffix(1);
  return sequence.finish(write(out, place, binary(out, op, place, std::move(value))));
}

Value conditional(Emitter& out, const Value& condition, Value if_true, Value if_false) {
  if_true = read(out, std::move(if_true));
  if_false = read(out, std::move(if_false));
  const Type a = if_true.type;
  const Type b = if_false.type;
  Type type;
  if (a.form != Type::kVoid || b.form != Type::kVoid) {
    type = a.is_pointer() || b.is_pointer() ? common_pointer(if_true, if_false)
           : is_same(a, b)                  ? a
                                            : scalar_type(common_dtype(a.dtype, b.dtype));
    if_true = convert(out, std::move(if_true), type);
    if_false = convert(out, std::move(if_false), type);
  }
  if (condition.constant) return condition.constant->is_zero() ? if_false : if_true;
  return {type, fmt::format("({} ? {} : {})", condition.code, if_true.code, if_false.code)};
}

std::string bare(const Value& value) {
  return value.precedence == 0 ? value.code : value.code.substr(1, value.code.size() - 2);
}

}  // namespace clarray::dialect
