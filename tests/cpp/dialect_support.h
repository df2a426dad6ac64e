// Shorthands for the tests of the kernel translator.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "clarray/error.h"
#include "dialect/translate.h"

namespace clarray::dialect::testing {

// Binds every placeholder to `dtype`. Raw arrays get two dimensions.
inline Binding bind(std::string_view inputs, std::string_view outputs,
                    Dtype dtype = Dtype::kFloat32) {
  Binding binding{"test"};
  const auto add = [&](std::string_view list, Passing element, Passing raw) {
    for (const Declaration& declared : parse_declarations(list)) {
      if (!declared.dtype) binding.placeholders[declared.placeholder] = dtype;
      const Parameter parameter{declared.dtype.value_or(dtype), declared.raw ? raw : element};
      binding.arguments.push_back({declared.name, parameter, declared.raw ? 2 : 0});
    }
  };
  add(inputs, Passing::kInput, Passing::kRawInput);
  add(outputs, Passing::kInOut, Passing::kRawOutput);
  return binding;
}

inline Binding usual_binding(Dtype dtype = Dtype::kFloat32) {
  return bind("T x, int32 n, raw T r", "T y, raw T w", dtype);
}

inline Body elementwise(const std::string& operation, const std::string& preamble = "") {
  return translate(ElementwiseSource{operation, preamble}, usual_binding());
}

// The message of the CompileError that `action` throws, or "no error".
template <typename Action>
std::string error_from(Action action) {
  try {
    action();
  } catch (const CompileError& error) {
    return error.what();
  }
  return "no error";
}

inline std::string error_of(const std::string& operation, const std::string& preamble = "") {
  return error_from([&] { elementwise(operation, preamble); });
}

inline ::testing::AssertionResult contains(std::string_view text, std::string_view part) {
  if (text.find(part) != text.npos)
    return ::testing::AssertionSuccess() << part << " is in\n" << text;
  return ::testing::AssertionFailure() << part << " is not in\n" << text;
}

// Looks only at the first line, since the others quote the source.
inline ::testing::AssertionResult says(std::string_view message, std::string_view part) {
  return contains(message.substr(0, message.find('\n')), part);
}

}  // namespace clarray::dialect::testing
