// The functions that list an enum's labels.
#include "core/values/enums.h"
#include "expr/library.h"
#include "expr/lift.h"

namespace tideline::expr {
namespace {

template <bool First>
std::string end_label(AnyOrNull sample) {
    const std::vector<NamedType::Label>& labels = sample.type.named->labels;
    if (labels.empty())
        throw Error(sqlstate::kObjectNotInPrerequisiteState, "enum {} contains no values",
                    sample.type.name());
    return enum_value(First ? labels.front() : labels.back());
}

std::string labels_between(AnyOrNull low, AnyOrNull high) {
    ListBuilder array;
    for (const NamedType::Label& label : low.type.named->labels) {
        const std::string value = enum_value(label);
        if (value >= low.value.bytes && (high.value.null || value <= high.value.bytes)) array.push(value);
    }
    return array.finish();
}

std::string all_labels(AnyOrNull sample) {
    return labels_between({{{}, sample.type}}, {{{}, sample.type}});
}

}  // namespace

void add_enum_functions(Registry& r) {
    r.partial("enum_first(anyenum) -> anyenum", lift<end_label<true>>(),
              "The first label of the argument's type.");
    r.partial("enum_last(anyenum) -> anyenum", lift<end_label<false>>(),
              "The last label of the argument's type.");
    r.total("enum_range(anyenum) -> anyarray", lift<all_labels>(),
            "All the labels of the type, or those between two, in order.");
    r.total("enum_range(anyenum, anyenum) -> anyarray", lift<labels_between>());
}

}  // namespace tideline::expr
