#include "dialect/lowering/emitter.h"

#include <algorithm>

#include "dialect/syntax/lexer.h"
#include "runtime/kernel_files.h"

namespace clarray::dialect {
namespace {

// Drivers that build on Clang stop at 256 open brackets, and a built-in may be a macro with more.
constexpr int kMaxOpenBrackets = 240;

int deepest_bracket(std::string_view code) {
  int depth = 0;
  int deepest = 0;
  for (const char c : code) {
    depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    deepest = std::max(deepest, depth);
  }
  return deepest;
}

}  // namespace

std::string Emitter::local_name(std::string_view hint) {
  constexpr size_t kLongestHint = 24;
  constexpr std::string_view kAllowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  hint = hint.substr(0, kLongestHint);
  return fmt::format("v{}_{}", names_++, hint.substr(0, hint.find_first_not_of(kAllowed)));
}

std::string Emitter::file_scope_name(std::string_view hint) {
  return body_name_ + '_' + local_name(hint);
}

Value Emitter::temporary(const Type& type, std::string_view initializer) {
  const std::string name = fmt::format("t{}", names_++);
  if (is_grid_ && initializer.empty()) initializer = "{0}";  // a masked thread may pass it on
  const std::string text = fmt::format("  {}{}{};\n", declaration(type, name),
                                       initializer.empty() ? "" : " = ", initializer);
  check_size(text.size());
  if (type.is_struct()) grid.private_bytes += private_layout(type).size;
  function.temporaries += text;
  return variable(type, name);
}

void Emitter::require(std::string_view file) { add_guarded(file, "once", {}); }

void Emitter::require(std::string_view file, std::string_view suffix, std::string_view type,
                      Definitions definitions) {
  definitions.emplace_back("CLARRAY_T", type);
  definitions.emplace_back("CLARRAY_OF(name)", fmt::format("name##_{}", suffix));
  add_guarded(file, suffix, definitions);
}

std::string Emitter::support(std::string_view file, std::string_view function_name, Dtype dtype,
                             Definitions definitions) {
  const std::string_view suffix = name_of(on_device(dtype));
  require(file, suffix, spell(dtype), std::move(definitions));
  return fmt::format("{}_{}", function_name, suffix);
}

// The guard lets several bodies in one program each bring the same file.
void Emitter::add_guarded(std::string_view file, std::string_view suffix,
                          const Definitions& definitions) {
  const std::string guard = fmt::format("user_has_{}_{}", file, suffix);
  if (!guards_.insert(guard).second) return;
  support_ += fmt::format("#ifndef {0}\n#define {0}\n", guard);
  for (const auto& [name, text] : definitions)
    support_ += fmt::format("#define {} {}\n", name, text);
  support_ += runtime::kernel_file(fmt::format("dialect/{}.cl", file));
  for (const auto& [name, text] : definitions) {
    support_ += fmt::format("#undef {}\n", name.substr(0, name.find('(')));
  }
  support_ += "#endif\n\n";
}

std::string Emitter::pointer_support(std::string_view function_name, Space space) {
  const std::string_view suffix = space == Space::kShared ? "shared" : "global";
  if (!is_grid_) require("checks");
  require("pointer", suffix, fmt::format("{}uchar", qualifier_of(space)));
  return fmt::format("{}_{}", function_name, suffix);
}

std::string_view Emitter::faulting_site() {
  may_fault_ = true;
  return is_grid_ ? "&site->base" : "site";
}

std::string Emitter::witness() {
  if (!is_grid_) {
    require("checks");
    return std::string(faulting_site());
  }
  may_fault_ |= has_checks;
  const auto [entry, is_new] = line_bits_.try_emplace(user_where.line, grid.lines.size());
  if (is_new) grid.lines.push_back(user_where.line);
  return fmt::format("&site->missed[{}], 1u << {}", entry->second / 32, entry->second % 32);
}

std::string Emitter::watched_macro(Space space) {
  std::string& name = watched_macros_[space];
  if (name.empty()) name = file_scope_name("is_watched");
  return name;
}

void Emitter::check_code(std::string_view code) {
  if (deepest_bracket(code) > kMaxOpenBrackets) {
    fail("this statement is too deeply nested for OpenCL compilers; split it into several");
  }
  check_size(code.size());
}

void Emitter::add(Step step) {
  check_code(step.code);
  check_code(step.detail);
  if (is_grid_ && step.kind >= Step::kBreak) note_jump(step);
  open_step().waits |= step.waits;
  open_step().body.push_back(std::move(step));
}

// The threads that jump have left the loop, or the function, for all that follows.
void Emitter::note_jump(const Step& jump) {
  const Divergence::Node control = function.blocks.back().control;
  for (auto block = function.blocks.rbegin(); block != function.blocks.rend(); ++block) {
    const Step::Kind kind = block->step.kind;
    if (kind != Step::kLoop && kind != Step::kDo && kind != Step::kSwitch) continue;
    divergence_.depend(block->control, control);
    if (jump.kind == Step::kBreak || (jump.kind == Step::kContinue && kind != Step::kSwitch))
      return;
  }
  note_write(function.name, jump.code);
  const Divergence::Node before = std::exchange(function.returned, divergence_.add_node());
  divergence_.depend(function.returned, before);
  divergence_.depend(function.returned, control);
}

void Emitter::declare(const Value& variable, std::string initial_value) {
  if (variable.type.is_struct()) grid.private_bytes += private_layout(variable.type).size;
  note_write(variable.code, initial_value);
  add({Step::kVariable, std::move(initial_value), declaration(variable.type, variable.code),
       variable.code});
}

void Emitter::wait(std::string code) {
  if (!is_grid_) fail("only a RawKernel has barriers");
  if (function.position != Position::kFirst) {
    fail(
        "this waits at a barrier, so it cannot follow &&, ||, ?, a comma or `else if`, nor be a "
        "loop's step; give it a statement of its own");
  }
  divergence_.depend(Divergence::kBarrier, function.blocks.back().control);
  divergence_.depend(Divergence::kBarrier, function.returned);
  Step step{Step::kWait, std::move(code)};
  step.waits = true;
  add(std::move(step));
  ++side_effects;
}

Step& Emitter::open(Step::Kind kind) {
  if (function.blocks.size() > kMaxOpenBrackets) {
    fail("blocks are too deeply nested for OpenCL compilers");
  }
  Divergence::Node control = function.blocks.back().control;
  if (is_grid_ && kind != Step::kBlock && kind != Step::kBranch) {
    const Divergence::Node outer = std::exchange(control, divergence_.add_node());
    divergence_.depend(control, outer);
  }
  function.blocks.push_back({{kind}, control});
  open_step().where = where;
  return open_step();
}

void Emitter::set_condition(std::string code, size_t first) {
  if (is_grid_) divergence_.depend(function.blocks.back().control, code);
  Step& step = open_step();
  step.code = std::move(code);
  step.head.assign(std::make_move_iterator(step.body.begin() + first),
                   std::make_move_iterator(step.body.end()));
  step.body.resize(first);
}

void Emitter::close() {
  Step step = std::move(open_step());
  function.blocks.pop_back();
  add(std::move(step));
}

// A write through a pointer needs no note, since taking the address has made one.
void Emitter::note_write(std::string_view place, std::string_view code) {
  if (!is_grid_ || place.empty()) return;
  const Token root = first_token(place);
  if (root.kind != Token::kName) return;
  check_size(code.size());
  const Divergence::Node node = divergence_.node_of(root.text);
  divergence_.depend(node, place);
  divergence_.depend(node, code);
  divergence_.depend(node, function.blocks.back().control);
}

void Emitter::add_to_file(std::string code) {
  check_size(code.size());
  file_.emplace_back(std::move(code));
}

bool Emitter::finish_function(std::string result, std::string_view name,
                              const std::vector<std::string>& parameters) {
  FunctionText text = std::exchange(function, {});
  Step& body = text.blocks[0].step;
  const bool waits = body.waits;
  std::string head = fmt::format("{}{}({}{}{} site)", is_grid_ ? "USER_INLINE " : "", name,
                                 comma_separated(parameters), parameters.empty() ? "" : ", ",
                                 is_grid_ ? "user_thread*" : "const clarray_site*");
  file_.emplace_back(
      Routine{std::move(result), std::move(head), std::move(text.temporaries), std::move(body)});
  return waits;
}

std::string Emitter::finish_statements() {
  FunctionText text = std::exchange(function, {});
  return write_routine({"", "", std::move(text.temporaries), std::move(text.blocks[0].step)},
                       /*is_divergent=*/false);
}

std::string Emitter::source() const {
  const bool diverges = is_divergent();
  std::string text = (has_private_memory ? "#define CLARRAY_KEEP_SCALAR\n" : "") + support_;
  for (const auto& [space, name] : watched_macros_) {
    text += fmt::format("#define {} {:d}\n", name, watchers_[space == Space::kShared] > 0);
  }
  for (const auto& item : file_) {
    const Routine* routine = std::get_if<Routine>(&item);
    text += routine ? write_routine(*routine, diverges) : std::get<std::string>(item) + "\n\n";
  }
  return text;
}

void Emitter::check_length(std::string_view code) const {
  if (generated_bytes_ + code.size() > kMaxGeneratedBytes) {
    fail("the translated kernel passes its limit of {} bytes", kMaxGeneratedBytes);
  }
}

void Emitter::check_size(size_t more_bytes) {
  generated_bytes_ += more_bytes;
  check_length("");
}

std::string comma_separated(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text.append(text.empty() ? "" : ", ").append(item);
  return text;
}

}  // namespace clarray::dialect
