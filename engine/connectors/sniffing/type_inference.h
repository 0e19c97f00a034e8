// Finds the narrowest type that holds every value of a column without changing any.
#pragma once

#include <string_view>

#include "core/type.h"

namespace tideline::connectors {

/// Text unless it is spelled as it would be anywhere, with no spaces around it.
TypeId narrowest_type(std::string_view text);

class TypeInference {
public:
    /// `seen` is the narrowest type of `text`.
    void admit(TypeId seen, std::string_view text);
    /// Text if nothing was admitted.
    TypeId type() const;
    /// Whether no further value can change the verdict.
    bool settled() const { return type_ == TypeId::Text; }

private:
    TypeId type_ = TypeId::Unknown;
    bool too_precise_for_double_ = false;
};

}  // namespace tideline::connectors
