#include "common/text.hpp"

#include <charconv>

namespace upset {

std::string_view trim(std::string_view text) {
    const std::size_t first = text.find_first_not_of(white_space);
    if (first == std::string_view::npos) {
        return text.substr(text.size());
    }
    return text.substr(first, text.find_last_not_of(white_space) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (;;) {
        const std::size_t end = text.find(separator);
        parts.push_back(trim(text.substr(0, end)));
        if (end == std::string_view::npos) {
            return parts;
        }
        text.remove_prefix(end + 1);
    }
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    std::string text;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (i != 0) {
            text += separator;
        }
        text += parts[i];
    }
    return text;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') {
            letter = static_cast<char>(letter - 'A' + 'a');
        }
    }
    return lower;
}

std::string with_escapes(std::string_view text) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string escaped;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const auto byte = static_cast<unsigned char>(text[index]);
        const bool is_at_end = index == 0 || index + 1 == text.size();
        if (byte < ' ' || byte == '\\' || (byte == ' ' && is_at_end)) {
            escaped += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
        } else {
            escaped += text[index];
        }
    }
    return escaped;
}

std::string without_escapes(std::string_view text) {
    std::string plain;
    while (!text.empty()) {
        const std::size_t named =
            text.size() > 1 ? std::string_view("nrt\\").find(text[1]) : std::string_view::npos;
        unsigned char byte = 0;
        if (text[0] == '\\' && named != std::string_view::npos) {
            plain += "\n\r\t\\"[named];
            text.remove_prefix(2);
        } else if (text.size() >= 4 && text.substr(0, 2) == "\\x" &&
                   std::from_chars(&text[2], &text[2] + 2, byte, 16).ptr == &text[2] + 2) {
            plain += static_cast<char>(byte);
            text.remove_prefix(4);
        } else {
            plain += text[0];
            text.remove_prefix(1);
        }
    }
    return plain;
}

std::string in_quotes(std::string_view text) {
    constexpr std::size_t longest = 200;
    return "'" + std::string(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

} // namespace upset
