#include "backend/embedded/program_data.hpp"

#include "campaign/field_space.hpp"
#include "common/text.hpp"
#include "fault/layout.hpp"
#include "fault/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace upset::embedded {

using program::Lvalue;

ProgramData::ProgramData(program::Program program, std::uint64_t bias, bool is_firmware)
    : program_(std::move(program)), variables_(program_, bias),
      kernel_(is_firmware ? rtos::find_kernel(variables_) : nullptr) {}

std::vector<Lvalue> ProgramData::fields_of(const rtos::Group& group) const {
    std::vector<Lvalue> fields;
    for (const std::string& expression : group.expressions) {
        std::ranges::move(variables_.parse(expression).fields(), std::back_inserter(fields));
    }
    return fields;
}

std::optional<std::vector<Lvalue>> ProgramData::fields_of(const std::string& target) const {
    if (target.starts_with("var:")) {
        return variables_.parse(target.substr(4)).fields();
    }
    if (kernel_) {
        const auto group = std::ranges::find(kernel_->groups(), target, &rtos::Group::name);
        if (group != kernel_->groups().end()) {
            return fields_of(*group);
        }
    }
    rtos::refuse_kernel_target(target, kernel_.get(), program_);
    return std::nullopt;
}

Lvalue ProgramData::object_of(const fault::Site& site) const {
    Lvalue object = variables_.parse(fault::variable_in(site));
    if (!object.open_indexes.empty() || object.type->size == 0) {
        throw InputError(fmt::format("the site {} is not one object; give each array an index",
                                     in_quotes(to_string(site))));
    }
    return object;
}

std::vector<campaign::TargetDescription> ProgramData::targets() const {
    std::vector<campaign::TargetDescription> targets{
        {"var:EXPRESSION", 0,
         "a global or static variable, or what a C expression reaches from one"}};
    if (kernel_) {
        for (const rtos::Group& group : kernel_->groups()) {
            targets.push_back(
                {group.name, campaign::field_space(fields_of(group)).bits, group.summary});
        }
    }
    return targets;
}

std::vector<fault::VariableByte> bytes_hit(const fault::Fault& fault, const Lvalue& object) {
    if (object.bits.width == 0) {
        return fault::bytes_of_variable(fault, object.type->size);
    }
    if (fault::variable_in(fault.site) != fault.site.position) {
        throw InputError(fmt::format("{} is a bit-field, which has no bytes; leave out the offset",
                                     in_quotes(object.text)));
    }
    fault::require_fit(fault, object.bits.width);
    std::vector<fault::VariableByte> bytes;
    std::uint64_t mask = (fault.effect.mask << object.bits.first) & 0xff;
    std::uint64_t rest = fault.effect.mask >> (8 - object.bits.first);
    for (std::uint64_t offset = 0; (mask | rest) != 0; ++offset, mask = rest & 0xff, rest >>= 8) {
        if (mask != 0) {
            bytes.push_back({offset, mask});
        }
    }
    return bytes;
}

} // namespace upset::embedded
