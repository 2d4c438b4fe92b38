#include "report/json.h"

#include <boost/json/src.hpp>

#include <filesystem>
#include <iomanip>
#include <set>

namespace warp::detail::report {
namespace {

namespace json = boost::json;

/// A path need not be UTF-8, and JSON must be.
json::value text(const std::string& bytes) {
  json::value whole = json::string(bytes);
  boost::system::error_code invalid;
  json::parse(json::serialize(whole), invalid);
  if (invalid) {
    std::ranges::replace_if(
        whole.as_string(), [](char letter) { return (letter & 0x80) != 0; }, '?');
  }
  return whole;
}

template <class List, class Convert>
json::array array_of(const List& list, Convert convert) {
  json::array all;
  for (const auto& entry : list) {
    all.push_back(convert(entry));
  }
  return all;
}

std::string uri_of(const std::filesystem::path& file) {
  const std::filesystem::path relative = file.lexically_relative(std::filesystem::current_path());
  const bool is_inside = !relative.empty() && *relative.begin() != "..";
  std::string uri = file.is_absolute() && !is_inside ? "file://" : "";
  for (const unsigned char letter : (is_inside ? relative : file).string()) {
    const bool is_plain =
        std::isalnum(letter) != 0 ||
        std::string_view("/-._~").find(static_cast<char>(letter)) != std::string_view::npos;
    uri += is_plain ? concat(letter)
                    : concat('%', std::hex, std::uppercase, std::setw(2), std::setfill('0'),
                             int{letter});
  }
  return uri;
}

json::object message_of(const std::string& words) { return {{"text", text(words)}}; }

json::object location_of(const std::string& file, int line) {
  json::object physical{{"artifactLocation", json::object{{"uri", uri_of(file)}}},
                        {"region", json::object{{"startLine", line}}}};
  return {{"physicalLocation", physical}};
}

json::object sarif_result(const finding& fault) {
  json::object result{
      {"ruleId", fault.kind}, {"level", "error"}, {"message", message_of(to_text(fault))}};
  json::object location = fault.line != 0 ? location_of(fault.file, fault.line) : json::object();
  if (!fault.kernel.empty()) {
    location["logicalLocations"] =
        json::array{json::object{{"fullyQualifiedName", text(fault.kernel)}, {"kind", "function"}}};
  }
  result["locations"].emplace_array().push_back(location);
  json::array& related = result["relatedLocations"].emplace_array();
  for (const place& other : fault.related) {
    if (other.line != 0) {
      json::object entry = location_of(other.file, other.line);
      entry["message"] = message_of(other.label);
      related.push_back(entry);
    }
  }
  return result;
}

json::array only(const json::object& entry) {
  json::array list;
  list.push_back(entry);
  return list;
}

}  // namespace

std::string to_json(const tool& by, const std::vector<finding>& findings, bool is_complete) {
  const auto of_place = [](const place& other) {
    return json::object{{"label", other.label}, {"file", text(other.file)}, {"line", other.line}};
  };
  const auto of_finding = [&](const finding& fault) {
    return json::object{{"kind", fault.kind},
                        {"summary", text(fault.summary)},
                        {"target", fault.target},
                        {"file", text(fault.file)},
                        {"line", fault.line},
                        {"inside", array_of(fault.inside, text)},
                        {"from", array_of(fault.callers, text)},
                        {"related", array_of(fault.related, of_place)},
                        {"kernel", text(fault.kernel)},
                        {"where", text(fault.where)},
                        {"expected", text(fault.expected)},
                        {"found", text(fault.found)},
                        {"remedy", text(fault.remedy)},
                        {"note", text(fault.note)}};
  };
  return json::serialize(json::object{{"format", 1},
                                      {"tool", by.name},
                                      {"version", by.version},
                                      {"complete", is_complete},
                                      {"findings", array_of(findings, of_finding)}}) +
         '\n';
}

std::string to_sarif(const tool& by, const std::vector<finding>& findings, bool is_complete) {
  std::set<std::string> kinds;
  for (const finding& fault : findings) {
    kinds.insert(fault.kind);
  }
  const json::object driver{{"name", by.name},
                            {"version", by.version},
                            {"rules", array_of(kinds, [](const std::string& kind) {
                               return json::object{{"id", kind}};
                             })}};
  const json::object run{{"tool", json::object{{"driver", driver}}},
                         {"invocations", only({{"executionSuccessful", is_complete}})},
                         {"results", array_of(findings, sarif_result)}};
  return json::serialize(json::object{{"version", "2.1.0"}, {"runs", only(run)}}) + '\n';
}

}  // namespace warp::detail::report
