// Functions of arrays.
#include "core/values/failures.h"
#include "core/values/order.h"
#include "core/values/text_form.h"
#include "expr/library.h"
#include "expr/lift.h"
#include "expr/scalars/splitting.h"

namespace tideline::expr {
namespace {

using MaybeArray = std::optional<Members>;

void push_elements(ListBuilder& list, const MaybeArray& array, std::size_t limit = SIZE_MAX) {
    for (std::size_t i = 0; array && i < std::min(array->size(), limit); ++i)
        list.push((*array)[i], array->type(i).physical());
}

std::optional<std::string> join_arrays(const MaybeArray& a, const MaybeArray& b) {
    if (!a && !b) return std::nullopt;
    ListBuilder list;
    push_elements(list, a);
    push_elements(list, b);
    return list.finish();
}

std::string append_element(const MaybeArray& array, AnyOrNull element) {
    ListBuilder list;
    push_elements(list, array);
    list.push(element.value, element.type.physical());
    return list.finish();
}

std::string prepend_element(AnyOrNull element, const MaybeArray& array) {
    ListBuilder list;
    list.push(element.value, element.type.physical());
    push_elements(list, array);
    return list.finish();
}

/// Here NULL matches NULL.
bool element_is(const Members& array, std::size_t index, Datum wanted) {
    const Datum element = array[index];
    return element.null || wanted.null ? element.null == wanted.null
                                       : compare_values(array.type(index), element, wanted) == 0;
}

std::optional<Word> position_from(const Members& array, AnyOrNull wanted, std::optional<Word> start) {
    if (!start) throw Error(sqlstate::kNullValueNotAllowed, "initial position must not be null");
    for (std::size_t i = std::max<Word>(*start, 1) - 1; i < array.size(); ++i) {
        if (element_is(array, i, wanted.value)) return i + 1;
    }
    return std::nullopt;
}

std::string all_positions(const Members& array, AnyOrNull wanted) {
    ListBuilder list;
    for (auto position = position_from(array, wanted, 1); position;
         position = position_from(array, wanted, *position + 1)) {
        list.push(Datum::of(*position), Physical::Word);
    }
    return list.finish();
}

std::string remove_elements(const Members& array, AnyOrNull unwanted) {
    ListBuilder list;
    for (std::size_t i = 0; i < array.size(); ++i) {
        if (!element_is(array, i, unwanted.value)) list.push(array[i], unwanted.type.physical());
    }
    return list.finish();
}

std::string replace_elements(const Members& array, AnyOrNull from, AnyOrNull to) {
    ListBuilder list;
    for (std::size_t i = 0; i < array.size(); ++i)
        list.push(element_is(array, i, from.value) ? to.value : array[i], to.type.physical());
    return list.finish();
}

/// Whether all of `wanted`, or any, are in `array`.
template <bool All>
bool has_elements(const Members& array, const Members& wanted) {
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        const bool found = !wanted[i].null && position_from(array, {{wanted[i], wanted.type(i)}}, 1);
        if (found != All) return !All;
    }
    return All;
}

/// An empty array has no dimensions.
std::optional<Word> if_dimension(const Members& array, Word dimension, std::size_t answer) {
    return dimension == 1 && array.size() > 0 ? std::optional<Word>(answer) : std::nullopt;
}

std::optional<std::string> array_bounds(const Members& array) {
    return array.size() > 0 ? std::optional(fmt::format("[1:{}]", array.size())) : std::nullopt;
}

std::string drop_last_elements(const Members& array, Word count) {
    const auto size = static_cast<Word>(array.size());
    if (count < 0 || count > size)
        throw Error(sqlstate::kArraySubscriptError, "number of elements to trim must be between 0 and {}",
                    size);
    ListBuilder list;
    push_elements(list, array, size - count);
    return list.finish();
}

std::string filled_array(AnyOrNull element, const MaybeArray& lengths) {
    if (!lengths)
        throw Error(sqlstate::kNullValueNotAllowed, "dimension array or low bound array cannot be null");
    if (lengths->size() > 1) throw nested_array();
    const Datum length = lengths->size() == 0 ? Datum::of(Word{0}) : (*lengths)[0];
    if (length.null) throw Error(sqlstate::kNullValueNotAllowed, "dimension values cannot be null");
    check_value_size(static_cast<std::uint32_t>(length.word) * (element.value.bytes.size() + sizeof(Word)));
    ListBuilder list;
    for (Word i = 0; i < length.word; ++i) list.push(element.value, element.type.physical());
    return list.finish();
}

/// The last argument, if there is one and it is not NULL, is the text that stands for NULL.
Datum null_spelling(Rest optional) {
    return optional.size() == 0 ? Datum() : optional[0].value;
}

std::string join_elements(const Members& array, Text delimiter, Rest optional) {
    const Datum null_text = null_spelling(optional);
    std::string joined;
    Text before;
    for (std::size_t i = 0; i < array.size(); ++i) {
        if (array[i].null && null_text.null) continue;
        joined += std::exchange(before, delimiter);
        joined += array[i].null ? std::string(null_text.bytes) : format_value(array.type(i), array[i]);
        check_value_size(joined.size());
    }
    return joined;
}

std::string split_to_array(Text text, std::optional<Text> delimiter, Rest optional) {
    ListBuilder list;
    for (const Text field : split_fields(text, delimiter))
        list.push(Datum::of(field) == null_spelling(optional) ? Datum() : Datum::of(field));
    return list.finish();
}

}  // namespace

void add_arrays(Registry& r) {
    using Array = const Members&;
    const std::string two_arrays = "(anycompatiblearray, anycompatiblearray) -> anycompatiblearray";
    const std::string with_element = "(anycompatiblearray, anycompatible) -> anycompatiblearray";
    const std::string after_element = "(anycompatible, anycompatiblearray) -> anycompatiblearray";
    r.total("||" + two_arrays, lift<join_arrays>(), "Joins two arrays, or an array and an element.");
    r.total("||" + with_element, lift<append_element>());
    r.total("||" + after_element, lift<prepend_element>());
    r.total("array_cat" + two_arrays, lift<join_arrays>(), "Joins two arrays.");
    r.total("array_append" + with_element, lift<append_element>(), "Adds an element at the end.");
    r.total("array_prepend" + after_element, lift<prepend_element>(), "Adds an element at the start.");
    r.total("array_remove" + with_element, lift<remove_elements>(), "Removes the elements equal to a value.");
    r.total("array_replace(anycompatiblearray, anycompatible, anycompatible) -> anycompatiblearray",
            lift<replace_elements>(), "Replaces the elements equal to the second with the third.");
    r.partial("array_position(anycompatiblearray, anycompatible, int4 = 1) -> int4", lift<position_from>(),
              "Where a value first occurs, at or after a position.");
    r.total("array_positions(anycompatiblearray, anycompatible) -> int4[]", lift<all_positions>(),
            "Everywhere that a value occurs.");
    r.total("@>(anyarray, anyarray) -> bool", lift<has_elements<true>>(),
            "Whether the first has every element of the second.");
    r.total("<@(anyarray, anyarray) -> bool", lift([](Array a, Array b) { return has_elements<true>(b, a); }),
            "Whether the second has every element of the first.");
    r.total("&&(anyarray, anyarray) -> bool", lift<has_elements<false>>(), "Whether they share an element.");
    r.total("cardinality(anyarray) -> int4", lift([](Array a) { return a.size(); }),
            "The number of elements.");
    const Implementation length =
        lift([](Array a, Word dimension) { return if_dimension(a, dimension, a.size()); });
    r.total("array_length(anyarray, int4) -> int4", length,
            "The length of a dimension; NULL for an empty array.");
    r.total("array_upper(anyarray, int4) -> int4", length, "The last position in a dimension.");
    r.total("array_lower(anyarray, int4) -> int4",
            lift([](Array a, Word dimension) { return if_dimension(a, dimension, 1); }),
            "The first position in a dimension.");
    r.total("array_ndims(anyarray) -> int4", lift([](Array a) { return if_dimension(a, 1, 1); }),
            "The number of dimensions.");
    r.total("array_dims(anyarray) -> text", lift<array_bounds>(), "The bounds, as `[1:3]`.");
    r.partial("trim_array(anyarray, int4) -> anyarray", lift<drop_last_elements>(),
              "Drops the last n elements.");
    r.partial("array_fill(anyelement, int4[]) -> anyarray", lift<filled_array>(),
              "An array of a given length, filled with one value.");
    r.total("array_to_string(anyarray, text) -> text", lift<join_elements>(),
            "Joins the elements with a delimiter; a third argument stands for NULL.");
    r.total("array_to_string(anyarray, text, text) -> text", lift<join_elements>());
    r.total("string_to_array(text, text) -> text[]", lift<split_to_array>(),
            "Splits at a delimiter; fields equal to a third argument become NULL.");
    r.total("string_to_array(text, text, text) -> text[]", lift<split_to_array>());
}

}  // namespace tideline::expr
