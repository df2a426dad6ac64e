#include "dialect/lowering/steps.h"

#include <algorithm>

namespace clarray::dialect {
namespace {

using fmt::format;

// In a masked function, `skip` is 0 while a thread runs, and else the mark at which it resumes.
class Writer {
 public:
  std::string write(const Routine& routine, bool is_masked) {
    is_masked_ = is_masked;
    text_ = format("{} {} {{\n{}", routine.result, routine.head, routine.temporaries);
    if (!is_masked) {
      plain(routine.body.body);
      return text_ + "}\n\n";
    }
    const bool has_result = routine.result != "void";
    if (has_result) line(routine.result + " result = {0};");
    line(format("int skip = site->is_skipping ? {} : 0;", kReturned));
    masked(routine.body.body);
    if (has_result) line("return result;");
    return text_ + "}\n\n";
  }

 private:
  static constexpr int kReturned = 1;

  // What `break` or `continue` may leave.
  struct Exit {
    const Step* step;
    bool is_masked;
    int after, next_turn;
  };

  void line(std::string_view code) {
    constexpr size_t kDeepestMargin = 16;
    text_.append(2 * std::min(depth_, kDeepestMargin), ' ').append(code) += '\n';
  }
  void open(std::string_view header) {
    line(format("{}{}{{", header, header.empty() ? "" : " "));
    ++depth_;
  }
  void close(std::string_view trailer = "") {
    --depth_;
    line(format("}}{}", trailer));
  }
  Exit enter(const Step& step, bool is_masked) {
    marks_ += 2;
    return exits_.emplace_back(Exit{&step, is_masked, marks_ - 1, marks_});
  }

  void plain(const std::vector<Step>& steps) {
    for (const Step& step : steps) plain(step);
  }

  void plain_block(std::string_view header, const std::vector<Step>& steps) {
    open(header);
    plain(steps);
    close();
  }

  void plain(const Step& step) {
    switch (step.kind) {
      case Step::kVariable:
        return line(format("{} = {};", step.detail, step.code));
      case Step::kBlock:
        return plain_block("", step.body);
      case Step::kIf:
        for (const Step& branch : step.body) {
          const std::string test = branch.code.empty() ? "" : format("if ({})", branch.code);
          plain_block(&branch == step.body.data() ? test : "else " + test, branch.body);
        }
        return;
      case Step::kLoop:
      case Step::kDo:
      case Step::kSwitch:
        return plain_loop(step);
      case Step::kLabel:
        return line(step.code + ":;");
      case Step::kBreak:
      case Step::kContinue:
        return jump(step.kind == Step::kBreak);
      case Step::kReturn:
        if (!is_masked_)
          return line(step.code.empty() ? "return;" : format("return {};", step.code));
        if (!step.code.empty()) line(format("result = {};", step.code));
        return skip_to(kReturned);
      default:
        return line((step.late_code ? *step.late_code : step.code) + ';');
    }
  }

  void plain_loop(const Step& step) {
    const Exit exit = enter(step, /*is_masked=*/false);
    if (!step.name.empty()) line(step.name);
    if (step.kind == Step::kSwitch) {
      plain_block(format("switch ({})", step.code), step.body);
    } else if (step.kind == Step::kDo) {
      open("do");
      step.head.empty() ? plain(step.body) : plain_block("", step.body);
      if (!step.head.empty()) line(format("mark{}:;", exit.next_turn));
      plain(step.head);
      close(format(" while ({});", step.code));
    } else {
      open(format("for (; {}; {})", step.head.empty() ? step.code : "", step.detail));
      plain(step.head);
      if (!step.head.empty()) line(format("if (!({})) break;", step.code));
      plain(step.body);
      close();
    }
    exits_.pop_back();
  }

  void jump(bool is_break) {
    const Exit& exit = *std::find_if(exits_.rbegin(), exits_.rend(), [&](const Exit& candidate) {
      return is_break || candidate.step->kind != Step::kSwitch;
    });
    if (exit.is_masked) return skip_to(is_break ? exit.after : exit.next_turn);
    const bool passes_head = exit.step->kind == Step::kDo && !exit.step->head.empty();
    line(is_break ? "break;" : passes_head ? format("goto mark{};", exit.next_turn) : "continue;");
  }

  void skip_to(int mark) {
    if (guard_end_ == 0) guard_end_ = ++marks_;
    line(format("skip = {}; goto mark{};", mark, guard_end_));
  }

  void resume_at(int mark) { line(format("if (skip == {}) skip = 0;", mark)); }
  void skip_unless(const std::string& condition, int mark) {
    if (!condition.empty()) line(format("if (!skip && !({})) skip = {};", condition, mark));
  }

  void masked(const std::vector<Step>& steps) {
    for (const Step& step : steps) masked(step);
  }

  void masked_block(const std::vector<Step>& steps) {
    open("");
    masked(steps);
    close();
  }

  void masked(const Step& step) {
    if (step.kind == Step::kDeclaration) return plain(step);
    if (step.kind == Step::kVariable) {
      return line(format("{} = {{0}}; if (!skip) {} = {};", step.detail, step.name, step.code));
    }
    if (!step.waits) {
      open("if (!skip)");
      plain(step);
      if (guard_end_ != 0) line(format("mark{}:;", std::exchange(guard_end_, 0)));
      return close();
    }
    switch (step.kind) {
      case Step::kWait:
        return line(format("site->is_skipping = skip; {};", step.code));
      case Step::kBlock:
        return masked_block(step.body);
      case Step::kIf:
        return masked_branches(step);
      case Step::kSwitch:
        fail_at(step.where,
                "a barrier inside a switch is not supported where a block's threads may take "
                "different paths; use if and else");
      default:
        return masked_loop(step);
    }
  }

  void masked_branches(const Step& step) {
    const int end = ++marks_;
    for (const Step& branch : step.body) {
      const int next = ++marks_;
      skip_unless(branch.code, next);
      masked_block(branch.body);
      line(format("if (!skip) skip = {};", end));
      resume_at(next);
    }
    resume_at(end);
  }

  void masked_loop(const Step& step) {
    const Exit exit = enter(step, /*is_masked=*/true);
    const auto test = [&] {
      masked(step.head);
      skip_unless(step.code, exit.after);
      line("if (!user_vote(!skip, site)) break;");
    };
    open("for (;;)");
    if (step.kind == Step::kLoop) test();
    masked_block(step.body);
    resume_at(exit.next_turn);
    if (!step.detail.empty()) line(format("if (!skip) {};", step.detail));
    if (step.kind == Step::kDo) test();
    close();
    resume_at(exit.after);
    exits_.pop_back();
  }

  std::string text_;
  size_t depth_ = 1;
  bool is_masked_ = false;
  int marks_ = kReturned;
  int guard_end_ = 0;  // the label at the end of the statement that `if (!skip)` guards, if needed
  std::vector<Exit> exits_;
};

}  // namespace

std::string write_routine(const Routine& routine, bool is_divergent) {
  return Writer().write(routine, is_divergent && routine.body.waits);
}

}  // namespace clarray::dialect
