// SQL types. However many there are, a value is stored in one of just two ways.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tideline {

enum class TypeId : std::uint8_t {
    Unknown,  ///< A string literal or NULL whose context has not yet given it a type.
    Boolean,
    SmallInt,
    Integer,
    BigInt,
    Real,
    Double,
    Numeric,
    Text,
    Varchar,
    Char,  ///< Padded with spaces, which comparisons ignore.
    Bytea,
    Uuid,
    Date,
    TimeOfDay,
    Timestamp,
    TimestampTz,
    Interval,
    Json,
    Jsonb,
    Record,
    Enum,       ///< Its label's rank and then the label, so that its bytes sort as declared.
    Opaque,     ///< Of a type that Tideline lacks: the text that it was given.
    Reference,  ///< `regclass` and its like: an object's number, which prints as its name.
};

enum class Physical : std::uint8_t {
    /// 64 bits. Booleans and integers of every width are sign-extended, both floats are a double's
    /// bits, dates count days from 1970-01-01, and times and timestamps count microseconds.
    Word,
    /// A run of bytes: text, and every type that does not fit a word.
    Bytes,
};

class Collation;
struct Field;
struct NamedType;

struct Type {
    Type(TypeId id = TypeId::Unknown) : id(id) {}

    static Type array_of(Type element);
    static Type record_of(std::vector<Field> fields);
    static Type of(TypeId id, NamedType named);

    /// Whether this is `other` itself, and not an array of it.
    bool is(TypeId other) const { return id == other && !array; }
    bool is_integer() const { return is(TypeId::SmallInt) || is(TypeId::Integer) || is(TypeId::BigInt); }
    bool is_float() const { return is(TypeId::Real) || is(TypeId::Double); }
    bool is_number() const { return is_integer() || is_float() || is(TypeId::Numeric); }
    bool has_date() const { return is(TypeId::Date) || is(TypeId::Timestamp) || is(TypeId::TimestampTz); }
    bool is_string() const { return is(TypeId::Text) || is(TypeId::Varchar) || is(TypeId::Char); }

    bool is_collatable() const { return id == TypeId::Text || id == TypeId::Varchar || id == TypeId::Char; }
    Type element() const;
    Type without_modifiers() const;
    Physical physical() const;
    /// As PostgreSQL prints it: "character varying(10)", "integer[]".
    std::string name() const;
    /// As a definition writes it: with any schema, and "timestamp" and "timestamptz" for the long names.
    std::string short_name() const;

    bool operator==(const Type& other) const;

    TypeId id;
    bool array = false;
    bool is_vector =
        false;  ///< An array of PostgreSQL's catalogs, which starts at 0 and prints without braces.
    bool has_collate_clause = false;  ///< Whether its collation was named, and so wins over another.
    std::int32_t precision = -1;      ///< Digits or characters; -1 for no limit.
    std::int32_t scale = 0;           ///< Of a numeric with a precision.
    std::shared_ptr<const std::vector<Field>> fields;  ///< Of a record.
    const Collation* collation = nullptr;              ///< Null for text that sorts by its bytes.
    /// Of an enum, an opaque type or a reference. Any other that has one is only called by that name.
    std::shared_ptr<const NamedType> named;
};

struct NamedType {
    struct Label {
        std::string text;
        std::string rank;  ///< In lower-case letters. It never changes, whatever labels are added around it.
    };

    std::uint32_t oid = 0;
    std::uint32_t array_oid = 0;
    std::string name;             ///< As messages give it.
    std::string qualified_name;   ///< As SQL that means it under any search path.
    std::vector<Label> labels{};  ///< Of an enum, in order.
    // Of a reference.
    std::function<std::string(std::int64_t)> name_of{};
    std::function<std::int64_t(std::string_view)> number_of{};
};

/// A column of a relation, or a member of a record.
struct Field {
    std::string name;
    Type type;

    bool operator==(const Field&) const = default;
};

using Schema = std::vector<Field>;

std::vector<Type> types_of(const Schema& schema);

}  // namespace tideline
