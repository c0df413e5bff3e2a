// Parses the C expressions of `var:`.
#include "common/error.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"
#include "program/variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace upset::program {
namespace {

using Kind = DataType::Kind;
using Address = std::optional<std::uint64_t>;

/// Of operators and brackets together, which bounds the depth of parsing and of locating.
constexpr unsigned most_steps = 64;
constexpr std::uint64_t largest_offset = std::uint64_t{1} << 48;

bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool is_letter(char letter) {
    const auto byte = static_cast<unsigned char>(letter);
    return std::isalnum(byte) != 0 || letter == '_' || letter == '$' || byte >= 0x80;
}

struct Operand {
    Lvalue lvalue;
    const DataType* cast = nullptr; ///< what it points to, whatever its type says
};

class Parser {
public:
    Parser(std::string_view text, const Variables& variables)
        : text_(text), rest_(text), variables_(&variables) {}

    Lvalue whole() {
        const Operand result = unary();
        if (!trim(rest_).empty()) {
            expected("., ->, [ or the end");
        }
        return result.lvalue;
    }

private:
    [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const {
        throw InputError(fmt::format("in {}, {}; {}", in_quotes(text_), cause, remedy));
    }

    [[noreturn]] void expected(std::string_view what) const {
        refuse(fmt::format("{} should come {}", what,
                           rest_.empty() ? "at the end" : "before " + in_quotes(rest_)),
               "write it like table[3].next->count");
    }

    bool take(std::string_view token) {
        rest_ = trim(rest_);
        const bool is_next = rest_.starts_with(token);
        rest_.remove_prefix(is_next ? token.size() : 0);
        return is_next;
    }

    void require(std::string_view token) {
        if (!take(token)) {
            expected(token);
        }
    }

    std::string word() {
        rest_ = trim(rest_);
        std::string found(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
        rest_.remove_prefix(found.size());
        return found;
    }

    /// A file's name may come before `::`, and the symbol of a static ends like `.0`.
    std::string variable_name() {
        rest_ = trim(rest_);
        const std::string_view start = rest_;
        const std::size_t scope = rest_.substr(0, rest_.find_first_of("[]()*> ")).rfind("::");
        rest_.remove_prefix(scope == std::string_view::npos ? 0 : scope + 2);
        if (rest_.empty() || !is_letter(rest_[0]) || is_digit(rest_[0])) {
            expected("a variable's name");
        }
        word();
        while (rest_.size() > 1 && rest_[0] == '.' && is_digit(rest_[1])) {
            take(".");
            word();
        }
        return std::string(start.substr(0, start.size() - rest_.size()));
    }

    void count_step() {
        if (++steps_ > most_steps) {
            refuse(fmt::format("there are more than {} steps", most_steps), "name a shorter way");
        }
    }

    Operand unary() {
        count_step();
        if (take("*")) {
            const Operand operand = unary();
            return {operand.lvalue.type->kind == Kind::array ? element(operand, 0)
                                                             : dereference(operand)};
        }
        if (const std::optional<std::string> name = cast_name()) {
            return cast(*name, unary());
        }
        Operand operand = primary();
        while (add_suffix(operand)) {
            count_step();
        }
        return operand;
    }

    std::optional<std::string> cast_name() {
        const std::string_view start = rest_;
        if (take("(")) {
            std::string name = word();
            name = name == "struct" || name == "union" ? word() : name;
            if (!name.empty() && take("*") && take(")")) {
                return name;
            }
        }
        rest_ = start;
        return std::nullopt;
    }

    [[nodiscard]] Operand cast(const std::string& name, Operand operand) const {
        const Kind kind = operand.lvalue.type->kind;
        if ((kind != Kind::pointer && kind != Kind::integer) || operand.lvalue.bits.width != 0) {
            refuse(in_quotes(operand.lvalue.text) + " holds no address",
                   "cast a pointer or an integer");
        }
        operand.cast = variables_->type_named(name);
        if (operand.cast == nullptr) {
            refuse("no type is named " + in_quotes(name), "give a typedef or a structure's tag");
        }
        operand.lvalue.text = fmt::format("({}*){}", name, operand.lvalue.text);
        operand.lvalue.is_unary = true;
        return operand;
    }

    Operand primary() {
        if (take("(")) {
            Operand inner = unary();
            require(")");
            return inner;
        }
        const std::string name = variable_name();
        const Collection* collection = variables_->collection(name);
        return {collection != nullptr ? choose(name, *collection) : variables_->variable(name)};
    }

    Lvalue choose(const std::string& name, const Collection& collection) {
        std::string index;
        if (take("[")) {
            index = word();
            require("]");
        }
        const std::uint64_t choice = index.empty() ? 0 : parse_integer(index, "an index");
        Lvalue chosen{.text = fmt::format("{}[{}]", name, index), .type = collection.type};
        chosen.base = [&collection, choice](const ReadMemory& read) {
            const std::vector<std::uint64_t> all = collection.addresses(read);
            return all.empty() ? Address() : all[choice % all.size()];
        };
        if (index.empty()) {
            chosen.open_indexes.push_back({Collection::choices, true});
        }
        return chosen;
    }

    bool add_suffix(Operand& operand) {
        const bool is_arrow = take("->");
        if (is_arrow || take(".")) {
            const std::string name = word();
            if (name.empty()) {
                expected("a field's name");
            }
            operand = {(is_arrow ? dereference(operand) : operand.lvalue).member(name)};
        } else if (take("[")) {
            operand = {subscript(operand)};
            require("]");
        } else {
            return false;
        }
        return true;
    }

    Lvalue subscript(const Operand& operand) {
        rest_ = trim(rest_);
        if (rest_.starts_with(']')) {
            if (operand.lvalue.type->count == 0) {
                refuse(in_quotes(operand.lvalue.text) + " has no known number of elements",
                       "give an index");
            }
            return operand.lvalue.each_element();
        }
        if (!rest_.empty() && is_digit(rest_[0])) {
            return element(operand, parse_integer(word(), "an index"));
        }
        const Lvalue index = unary().lvalue;
        if (index.type->kind != Kind::integer || !index.open_indexes.empty()) {
            refuse("the index " + in_quotes(index.text) + " is no integer",
                   "give a number, or one integer variable");
        }
        Lvalue chosen = first_element(operand, index.text);
        chosen.base = [first = chosen, index,
                       count = operand.lvalue.type->count](const ReadMemory& read) {
            const Address start = first.locate(read);
            const Address place = index.value(read);
            return start && place && (count == 0 || *place < count)
                       ? Address(*start + (*place * first.type->size))
                       : std::nullopt;
        };
        chosen.offset = 0;
        return chosen;
    }

    [[nodiscard]] Lvalue element(const Operand& operand, std::uint64_t index) const {
        const std::uint64_t count = operand.lvalue.type->count;
        if (count != 0 && index >= count) {
            refuse(fmt::format("{} has {} elements", in_quotes(operand.lvalue.text), count),
                   fmt::format("give an index from 0 to {}", count - 1));
        }
        Lvalue chosen = first_element(operand, std::to_string(index));
        if (index > largest_offset / std::max<std::uint64_t>(chosen.type->size, 1)) {
            refuse("an index reaches past all memory", "give a smaller one");
        }
        chosen.offset += index * chosen.type->size;
        return chosen;
    }

    [[nodiscard]] Lvalue first_element(const Operand& operand, const std::string& index) const {
        const Lvalue& whole = operand.lvalue;
        Lvalue first = whole.type->kind == Kind::array ? whole : dereference(operand);
        first.type = whole.type->kind == Kind::array ? whole.type->element : first.type;
        first.text = fmt::format("{}[{}]", whole.operand(), index);
        first.is_unary = false;
        first.pointer.clear();
        return first;
    }

    [[nodiscard]] Lvalue dereference(const Operand& operand) const {
        const Lvalue& pointer = operand.lvalue;
        if (operand.cast == nullptr && pointer.type->kind != Kind::pointer) {
            refuse(in_quotes(pointer.text) + " is no pointer", pointer.usage());
        }
        const DataType* type =
            operand.cast != nullptr ? operand.cast : variables_->target_of(*pointer.type);
        if (type == nullptr) {
            refuse(in_quotes(pointer.text) + " points to no known type",
                   fmt::format("cast it, as in *(TYPE*){}", pointer.text));
        }
        const auto follow = [pointer](const ReadMemory& read) {
            // Not its value: a signed integer may hold an address in the upper half.
            const Address place = pointer.locate(read);
            const Address address = place ? read(*place, pointer.type->size) : std::nullopt;
            return address == 0U ? std::nullopt : address;
        };
        return {"*" + pointer.text,  true, pointer.operand(), type, {}, follow, 0,
                pointer.open_indexes};
    }

    std::string_view text_;
    std::string_view rest_;
    const Variables* variables_;
    unsigned steps_ = 0;
};

} // namespace

Lvalue Variables::parse(std::string_view expression) const {
    // A symbol's name may be anything, such as `Pool<int>::items`.
    const std::string name(trim(expression));
    return has(name) ? variable(name) : Parser(name, *this).whole();
}

} // namespace upset::program
