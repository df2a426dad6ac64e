// The statements of a function in OpenCL C, kept as a tree until it is known how to write them.
//
// In CUDA, a thread that has returned holds up no barrier. In OpenCL every work-item must reach
// each one. So where threads may part ways around a barrier (divergence.h), the functions that
// wait are *masked*: every thread walks through all of their branches and barriers, and one that
// would be elsewhere skips the other statements. A loop goes on until no thread wants another turn.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dialect/syntax/diagnostics.h"

namespace clarray::dialect {

struct Step {
  enum Kind : uint8_t {
    kLine,         // `code`;
    kDeclaration,  // the same, but it has no effect
    kVariable,     // `detail` = `code`; declares `name`
    kWait,         // a barrier, or a call that leads to one
    kBlock,
    kIf,      // holds branches
    kBranch,  // `else` has no code
    kLoop,    // for (; `code`; `detail`), after the pragma in `name`
    kDo,
    kSwitch,
    kLabel,
    kBreak,
    kContinue,
    kReturn,
  };

  Kind kind;
  std::string code, detail, name;
  std::shared_ptr<const std::string> late_code;  // of a kDeclaration that is filled in later
  std::vector<Step> head;                        // what a loop runs before each test
  std::vector<Step> body;
  bool waits = false;
  Location where;
};

struct Routine {
  std::string result, head, temporaries;
  Step body;
};

std::string write_routine(const Routine& routine, bool is_divergent);

}  // namespace clarray::dialect
