#include "expr/evaluator.h"

#include <algorithm>
#include <map>

namespace tideline::expr {
namespace {

bool is_member(Datum needle, const std::vector<Value>& members) {
    constexpr std::size_t kQuickerToScan = 8;
    if (members.size() > kQuickerToScan)
        return std::ranges::binary_search(members, needle, {}, [](Datum member) { return member; });
    return std::ranges::any_of(members, [&](const Value& member) {
        return member.word() == needle.word && !member.is_null() && equal_bytes(member.bytes(), needle.bytes);
    });
}

}  // namespace

Evaluator::Evaluator(ExprPtr expression)
    : expression_(std::move(expression)), result_(expression_->type.physical()) {
    arguments_.reserve(expression_->arguments.size());
    for (const ExprPtr& argument : expression_->arguments) arguments_.emplace_back(argument);
}

const Column& Evaluator::evaluate(const Input& input, RowErrors& errors) {
    if (expression_->is(Kind::Literal)) return repeat(expression_->literal, input.size);
    result_.clear();
    if (input.size == 0) return result_;
    switch (expression_->kind) {
        case Kind::Column:
            if (input.selected == nullptr) return *input.columns[expression_->column];
            result_.append(*input.columns[expression_->column], {input.selected, input.size});
            return result_;
        case Kind::Watermark:
            throw_broken_invariant("only a temporal filter reads a watermark",
                                   std::source_location::current());
        case Kind::Now: return repeat(Datum::of(static_cast<Word>(input.now)), input.size);
        case Kind::Call: return evaluate_call(input, errors);
        case Kind::And:
        case Kind::Or: return evaluate_connective(input, errors);
        case Kind::Case: return evaluate_case(input, errors);
        case Kind::Coalesce: return evaluate_coalesce(input, errors);
        case Kind::InSet: return evaluate_in_set(input, errors);
        case Kind::ErrorOf:
        case Kind::Try: return evaluate_catching(input);
        case Kind::Literal:
        case Kind::Parameter: break;
    }
    throw Error(sqlstate::kUndefinedParameter, "a parameter has no value");
}

Argument Evaluator::as_argument(const Input& input, RowErrors& errors) {
    if (expression_->is(Kind::Literal) && result_.physical() == Physical::Bytes) {
        return {&repeat(expression_->literal, 1), &expression_->type, true};
    }
    return {&evaluate(input, errors), &expression_->type};
}

const Column& Evaluator::repeat(Datum value, std::size_t count) {
    if (result_.size() > count) result_.truncate(count);
    while (result_.size() < count) result_.push(value);
    return result_;
}

const Column& Evaluator::evaluate_call(const Input& input, RowErrors& errors) {
    if (expression_->function->relabels) return arguments_.front().evaluate(input, errors);
    values_.clear();
    for (Evaluator& argument : arguments_) values_.push_back(argument.as_argument(input, errors));
    const std::size_t known = errors.size();
    const LocalZone zone(expression_->function->zone);
    expression_->function->kernel(
        {values_, input.size, expression_->type, result_, errors, expression_->closure.get()});
    for (std::size_t i = known; i < errors.size(); ++i) errors[i].row = input.row(errors[i].row);
    return result_;
}

void Evaluator::reopen_all(const Input& input) {
    open_places_.resize(input.size);
    open_rows_.resize(input.size);
    for (std::uint32_t place = 0; place < input.size; ++place) {
        open_places_[place] = place;
        open_rows_[place] = input.row(place);
    }
}

Input Evaluator::open_rows(const Input& input) const {
    return open_rows_.size() == input.size ? input : input.only(open_rows_);
}

/// Closes the open rows for which `settles(index among the open, place in the result)` holds.
template <class Settles>
void Evaluator::settle(Settles settles) {
    std::size_t kept = 0;
    for (std::uint32_t i = 0; i < open_places_.size(); ++i) {
        const bool settled = settles(i, open_places_[i]);
        open_places_[kept] = open_places_[i];
        open_rows_[kept] = open_rows_[i];
        kept += settled ? 0 : 1;
    }
    open_places_.resize(kept);
    open_rows_.resize(kept);
}

const Column& Evaluator::evaluate_connective(const Input& input, RowErrors& errors) {
    const Word decisive = expression_->is(Kind::Or) ? 1 : 0;
    Word* result = result_.extend_words(input.size);
    std::fill_n(result, input.size, decisive);
    saw_null_.assign(input.size, 0);
    reopen_all(input);
    for (Evaluator& argument : arguments_) {
        if (open_places_.empty()) break;
        const Column& values = argument.evaluate(open_rows(input), errors);
        settle([&](std::uint32_t i, std::uint32_t place) {
            if (!values.is_null(i)) return values.word(i) == decisive;
            saw_null_[place] = 1;
            return false;
        });
    }
    for (const auto place : open_places_) {
        result[place] = 1 - decisive;
        if (saw_null_[place] != 0) result_.set_null(place);
    }
    return result_;
}

const Column& Evaluator::evaluate_case(const Input& input, RowErrors& errors) {
    choices_.resize(input.size);
    reopen_all(input);
    const auto choose = [&](Evaluator& branch, Selection places, Selection rows) {
        if (places.empty()) return;
        const Column& values = branch.evaluate(input.only(rows), errors);
        for (std::uint32_t i = 0; i < places.size(); ++i) choices_[places[i]] = {&values, i};
    };
    for (std::size_t arm = 0; arm + 1 < arguments_.size() && !open_places_.empty(); arm += 2) {
        const Column& condition = arguments_[arm].evaluate(open_rows(input), errors);
        taken_places_.clear();
        taken_rows_.clear();
        settle([&](std::uint32_t i, std::uint32_t place) {
            if (condition.word(i) == 0) return false;
            taken_places_.push_back(place);
            taken_rows_.push_back(input.row(place));
            return true;
        });
        choose(arguments_[arm + 1], taken_places_, taken_rows_);
    }
    choose(arguments_.back(), open_places_, open_rows_);
    return gather_choices();
}

const Column& Evaluator::evaluate_coalesce(const Input& input, RowErrors& errors) {
    choices_.resize(input.size);
    reopen_all(input);
    for (Evaluator& argument : arguments_) {
        if (open_places_.empty()) break;
        const Column& values = argument.evaluate(open_rows(input), errors);
        settle([&](std::uint32_t i, std::uint32_t place) {
            choices_[place] = {&values, i};
            return !values.is_null(i);
        });
    }
    return gather_choices();
}

const Column& Evaluator::gather_choices() {
    if (result_.physical() == Physical::Bytes) {
        for (const auto& [column, index] : choices_) result_.push(column->datum(index));
        return result_;
    }
    Word* words = result_.extend_words(choices_.size());
    for (std::size_t place = 0; place < choices_.size(); ++place) {
        const auto [column, index] = choices_[place];
        words[place] = column->word(index);
        if (column->is_null(index)) result_.set_null(place);
    }
    return result_;
}

const Column& Evaluator::evaluate_in_set(const Input& input, RowErrors& errors) {
    const std::vector<Value>& members = *expression_->members;
    const bool has_null = !members.empty() && members.back().is_null();
    const Column& needles = arguments_.front().evaluate(input, errors);
    for (std::size_t i = 0; i < input.size; ++i) {
        const Datum needle = needles.datum(i);
        const bool found = !needle.null && is_member(needle, members);
        if (found || !(needle.null || has_null)) {
            result_.push_word(found ? 1 : 0);
        } else {
            result_.push_null();
        }
    }
    return result_;
}

const Column& Evaluator::evaluate_catching(const Input& input) {
    RowErrors caught;
    const Column& values = arguments_.front().evaluate(input, caught);
    if (caught.empty() && expression_->is(Kind::Try)) return values;
    std::map<std::uint32_t, std::string_view> messages;
    for (const auto& [row, error] : caught) messages.try_emplace(row, error.message);
    for (std::size_t i = 0; i < input.size; ++i) {
        const auto message = messages.find(input.row(i));
        if (expression_->is(Kind::Try) && message == messages.end()) {
            result_.push(values.datum(i));
        } else if (expression_->is(Kind::ErrorOf) && message != messages.end()) {
            result_.push(Value(std::string(message->second)));
        } else {
            result_.push_null();
        }
    }
    return result_;
}

Value evaluate_row(const ExprPtr& expression, const Row& row, std::span<const Type> types) {
    if (expression->is(Kind::Literal)) return expression->literal;
    Block block(types);
    block.push(row, 1);
    RowErrors errors;
    Evaluator evaluator(expression);
    const Column& result = evaluator.evaluate({block.chunk().columns, 1}, errors);
    if (!errors.empty()) throw std::move(errors.front().error);
    return Value(result.datum(0));
}

}  // namespace tideline::expr
