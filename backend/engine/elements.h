// The OpenCL C that finds, loads and stores a plan's elements, and calls its body on them.
//
// In that code, operand N is the argument `argN`, `atN` is the offset of its current element, and
// `inN_L` or `outN_L` is its value in lane L of a vector.
#pragma once

#include <functional>
#include <string>

#include "engine/plan.h"

namespace clarray::engine {

class Elements {
 public:
  explicit Elements(const Plan& plan) : plan_(plan), body_(*plan.command->body) {}

  // Splits `index` into coordinates, `to_axisK`, and sets `toN` to `fromN` plus each array's offset
  // there.
  std::string locate(const Layout& space, std::string_view index, std::string_view from,
                     std::string_view to) const;

  // The same along the loop, as `at`, for `width` lanes.
  std::string locate_lanes(std::string_view index, std::string_view from, int width) const;

  // Sets `atN` to `fromN` moved by `steps` along the loop's last axes, the very last one last.
  std::string move(std::string_view from, const std::vector<std::string_view>& steps) const;

  // The length of the loop's last axis, and what is left of it from the place located as `to`.
  std::string row_length() const;
  std::string left_in_row(std::string_view to) const;

  // Loads every lane, runs `step(lane)` on each, and stores them. Every load comes before any
  // store, so an output may share its memory with an input.
  std::string for_lanes(int width, const std::function<std::string(int)>& step) const;

  // From now on, strided operand N is read and written at `stageN[step]`, in private memory.
  void stage_strided() { stages_ = true; }

  // The declarations of those arrays, and what moves the element at `atN` into and out of them.
  struct Staging {
    std::string arrays, gather, scatter;
  };
  Staging staging() const;

  // Turns `total` into the results that are `step` places along the last outer axis from `baseN`.
  std::string finish(std::string_view total, std::string_view step) const;

  // Which of a body's parameters a function takes, besides the raw and uniform ones.
  enum class Takes : uint8_t { kNothingElse, kElements, kResults };
  std::string call(std::string_view suffix, std::string arguments, Takes takes, int lane = 0) const;

 private:
  dialect::Passing passing(int n) const { return body_.parameters[n].passing; }
  Dtype body_dtype(int n) const { return body_.parameters[n].dtype; }
  Dtype array_dtype(int n) const { return plan_.command->operands[n].dtype(); }
  bool is_element(int n) const { return engine::is_element(plan_.access[n]); }
  bool is_vector(int n, int width) const;
  bool is_staged(int n) const;
  bool loads_parts(int n) const;

  std::string_view name_of(const Layout& space) const;
  std::string stride(const Layout& space, int n, int axis) const;
  std::string offset(int n, int lane) const;
  std::string variable(int n, int lane) const;
  std::string load(int n, int lane) const;
  std::string store_one(int n, int lane, const std::string& value) const;
  std::string open(int n, int width) const;
  std::string store(int n, int width) const;

  const Plan& plan_;
  const dialect::Body& body_;
  bool stages_ = false;
};

}  // namespace clarray::engine
