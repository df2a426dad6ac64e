#include <algorithm>
#include <set>

#include "dialect/lowering/conversions.h"
#include "dialect/lowering/memory.h"
#include "dialect/lowering/operators.h"
#include "dialect/lowering/translator.h"

namespace clarray::dialect {

void Translator::translate(const Statements& statements) {
  for (const Statement* item : statements) statement(*item);
}

void Translator::translate_element(const Statements& statements) {
  const Nested scope(*this);
  frame_.is_in_element = true;
  out_.open(Step::kDo).code = "0";
  translate(statements);
  out_.close();
  frame_.is_in_element = false;
}

void Translator::statement(const Statement& item) {
  const NestingGuard guard(depth_, item.where);
  out_.move_to(item.where);
  count_operations(1);
  switch (item.kind) {
    case Statement::kBlock:
      out_.open(Step::kBlock);
      nested(item);
      return out_.close();
    case Statement::kExpression:
      if (std::string code = discard(*item.expression); code != kNoCode) out_.line(std::move(code));
      return;
    case Statement::kIf:
    case Statement::kIfConstexpr:
      return if_chain(item);
    case Statement::kLoop:
      return loop(item);
    case Statement::kRangeLoop:
      return range_loop(item);
    case Statement::kDo:
      return do_loop(item);
    case Statement::kSwitch:
      return switch_on(item);
    case Statement::kBreak:
    case Statement::kContinue:
      return jump(item);
    case Statement::kReturn:
      return return_from(item);
    case Statement::kCase:
      out_.fail("a label must stand directly in the block of a switch");
    default:
      return declaration(item);
  }
}

// The body of a branch or loop, whose braces the caller writes.
void Translator::nested(const Statement& body) {
  const Nested scope(*this);
  body.kind == Statement::kBlock ? translate(body.statements) : statement(body);
}

void Translator::if_chain(const Statement& first) {
  OutputFlow::Outputs assigned_by_all = ~OutputFlow::Outputs{0};
  bool is_open = false;
  const auto write_branch = [&](std::string condition, const Statement& body) {
    const OutputFlow::Outputs before = out_.function.flow.assigned;
    if (!std::exchange(is_open, true)) out_.open(Step::kIf);
    out_.open(Step::kBranch);
    out_.set_condition(std::move(condition));
    nested(body);
    out_.close();
    assigned_by_all &= std::exchange(out_.function.flow.assigned, before);
  };

  const Statement* rest = &first;
  while (rest && (rest->kind == Statement::kIf || rest->kind == Statement::kIfConstexpr)) {
    if (rest->kind == Statement::kIf) {
      out_.function.position = is_open ? Position::kLater : Position::kFirst;
      std::string condition = bare(test(*rest->expression));
      out_.function.position = Position::kFirst;
      write_branch(std::move(condition), *rest->body);
    } else if (!constant_of(*rest->expression, Dtype::kBool).is_zero()) {
      rest = rest->body;
      break;
    }
    rest = rest->otherwise;
  }
  if (rest) write_branch("", *rest);
  if (is_open) out_.close();
  out_.function.flow.assigned =
      rest ? assigned_by_all : out_.function.flow.assigned & assigned_by_all;
}

void Translator::open_loop(Step::Kind kind, const Statement& item) {
  constexpr int64_t kMostUnrolled = 1024;
  loops_ = true;
  std::string pragma = item.unroll ? "#pragma unroll" : "";
  if (item.unroll && *item.unroll) {
    const int64_t count = constant_of(**item.unroll, Dtype::kInt64).integer;
    pragma += fmt::format(" {}", std::clamp<int64_t>(count, 1, kMostUnrolled));
  }
  out_.open(kind).name = std::move(pragma);
}

void Translator::loop_body(const Statement& body, OutputFlow::Outputs assigned_before) {
  out_.function.flow.assigned = assigned_before;
  ++frame_.loops;
  nested(body);
  --frame_.loops;
  out_.function.flow.assigned = assigned_before;
}

// What opens a `for` goes in a block of its own, since it may declare several types.
void Translator::loop(const Statement& item) {
  const Nested scope(*this);
  out_.open(Step::kBlock);
  if (item.setup) statement(*item.setup);
  open_loop(Step::kLoop, item);
  if (item.expression) out_.set_condition(bare(test(*item.expression)));
  const OutputFlow::Outputs before = out_.function.flow.assigned;
  if (item.step) {
    const Setting position(out_.function.position, Position::kLater);
    std::string step = discard(*item.step);
    out_.open_step().detail = std::move(step);
  }
  loop_body(*item.body, before);
  out_.close();
  out_.close();
}

void Translator::range_loop(const Statement& item) {
  const Nested scope(*this);
  Sequence sequence(out_);
  const Value array = sequence.pin(evaluate(*item.expression));
  if (!array.type.is_array())
    out_.fail("a range-based for takes an array, not '{}'", describe(array.type));
  sequence.finish_as_statement();
  const Value index = variable(scalar_type(Dtype::kInt32), out_.local_name("index"));
  out_.declare(index, "0");
  open_loop(Step::kLoop, item);
  out_.set_condition(fmt::format("{} < {}", index.code, array.type.extent));
  out_.open_step().detail = "++" + index.code;
  out_.note_write(index.code, "");
  const Declarator& declarator = item.declarators[0];
  const Value element = subscript(out_, array, index);
  declare_with(declarator, resolve(declarator.type, &element), element);
  loop_body(*item.body, out_.function.flow.assigned);
  out_.close();
}

void Translator::do_loop(const Statement& item) {
  const OutputFlow::Outputs before = out_.function.flow.assigned;
  open_loop(Step::kDo, item);
  loop_body(*item.body, before);
  const size_t body_length = out_.open_step().body.size();
  out_.set_condition(bare(test(*item.expression)), body_length);
  out_.close();
  out_.function.flow.assigned = before;
}

void Translator::switch_on(const Statement& item) {
  const Value subject = read(out_, to_builtin(evaluate(*item.expression)));
  if (!subject.type.is_integral())
    out_.fail("switch takes an integer, not '{}'", describe(subject.type));
  if (item.body->kind != Statement::kBlock) fail_at(item.body->where, "switch needs a block");
  const Dtype dtype = promoted(subject.type.dtype);
  out_.move_to(item.where);
  out_.open(Step::kSwitch);
  out_.set_condition(convert(out_, subject, dtype).code);

  const Nested scope(*this);
  const OutputFlow::Outputs before = out_.function.flow.assigned;
  std::set<std::string> labels;
  bool has_initialized = false;
  ++frame_.switches;
  for (const Statement* inner : item.body->statements) {
    if (inner->kind != Statement::kCase) {
      statement(*inner);
      for (const Declarator& declarator : inner->declarators) {
        const bool holds_pointer =
            !declarator.type.layers.empty() && declarator.type.layers[0].is_pointer;
        has_initialized |=
            inner->kind == Statement::kVariables && (declarator.initializer || holds_pointer);
      }
      continue;
    }
    const std::string label =
        inner->expression ? "case " + out_.literal(constant_of(*inner->expression, dtype)).code
                          : "default";
    if (!labels.insert(label).second) fail_at(inner->where, "this label is already in the switch");
    if (has_initialized) {
      fail_at(inner->where, "this label jumps past a variable's initializer; put that in braces");
    }
    out_.add({Step::kLabel, label});
    out_.function.flow.assigned = before;
  }
  --frame_.switches;
  out_.function.flow.assigned = before;
  out_.close();
}

void Translator::jump(const Statement& item) {
  const bool is_break = item.kind == Statement::kBreak;
  if (frame_.loops > 0 || (is_break && frame_.switches > 0)) {
    out_.function.flow.jump();
  } else if (frame_.is_in_element) {
    out_.function.flow.end_element();
  } else {
    out_.fail("there is no loop here to {}", is_break ? "break" : "continue");
  }
  out_.add({is_break ? Step::kBreak : Step::kContinue});
}

void Translator::return_from(const Statement& item) {
  const Function* function = frame_.overload ? frame_.overload->function : nullptr;
  Value value;
  if (item.expression) {
    value = function && function->result.is_reference() ? evaluate_place(*item.expression)
                                                        : evaluate(*item.expression);
  }
  out_.move_to(item.where);
  if (function && function->name == kConstructor && !item.expression)
    value = read(out_, *frame_.self);
  if (!frame_.result) {
    const Type declared = function ? adopt(resolve(function->result, &value), value) : Type{};
    // A const reference to a temporary, or to one of several spaces, is returned as a copy.
    frame_.gives_place =
        function && function->result.is_reference() && binds_directly(value, declared);
    if (function && !frame_.gives_place && function->result.reference == Reference::kLvalue &&
        !declared.is_const) {
      out_.fail("'{}&' needs a variable or element of that type, in one kind of memory",
                describe(declared));
    }
    frame_.result = frame_.gives_place ? pointer_to(declared, *value.place) : unqualified(declared);
  }
  out_.move_to(item.where);
  if (frame_.result->form != Type::kVoid) {
    if (value.type.form == Type::kVoid) out_.fail("this function must return a value");
    out_.add({Step::kReturn, bare(returned_value(std::move(value)))});
  } else if (value.type.form == Type::kVoid) {
    if (item.expression) out_.line(value.code);
    out_.add({Step::kReturn});
  } else {
    out_.fail("no value can be returned here");
  }
  out_.function.flow.end_element();
}

Value Translator::returned_value(Value value) {
  const Type result = *frame_.result;
  if (!frame_.gives_place) return coerce(std::move(value), result);
  if (!binds_directly(value, *result.inner) || value.place != result.space) {
    out_.fail(
        "each reference that a function returns must be to the same kind of memory; return a "
        "value");
  }
  return convert(out_, address_of(out_, std::move(value)), result);
}

}  // namespace clarray::dialect
