#include "cases/run_list.hpp"

#include <fmt/format.h>

#include <set>

#include "support/error.hpp"

namespace gpugap {
namespace {

std::size_t count_points(const CaseFile& file) {
  std::size_t points = 1;
  for (const SweepAxis& axis : file.sweep) {
    points *= axis.values.size();
    if (points * file.variants.size() > max_runs) {
      throw InputError(fmt::format("{}: the sweep has more than the limit of {} runs",
                                   axis.values.front().origin, max_runs));
    }
  }
  return points;
}

GivenValues sweep_point(const CaseFile& file, std::size_t point) {
  GivenValues settings;
  for (auto axis = file.sweep.rbegin(); axis != file.sweep.rend(); ++axis) {
    settings[axis->key] = axis->values[point % axis->values.size()];
    point /= axis->values.size();
  }
  return settings;
}

RunRequest request_for(const CaseFile& file, const Variant& variant, const GivenValues& point) {
  RunRequest request{.id = variant.name, .name = variant.name, .note = variant.note};
  GivenValues settings = variant.settings;
  for (const auto& entry : point) {
    if (settings.insert(entry).second) request.swept_keys.push_back(entry.first);
  }
  settings.insert(file.shared.begin(), file.shared.end());

  for (const Key& key : file.spec->keys) {
    if (!settings.contains(key.name)) {
      if (!key.fallback && key.same_as.empty()) {
        throw InputError(fmt::format("{}:1: {} needs '{}' under [parameters]: {}", file.name,
                                     file.spec->name, key.name, describe_values(key)));
      }
      settings[key.name] =
          key.fallback ? GivenValue{*key.fallback, variant.origin} : settings.at(key.same_as);
      if (key.derive != nullptr) settings[key.name].value = key.derive(request.parameters);
    }
    request.parameters[key.name] = settings[key.name].value;
    request.origins[key.name] = settings[key.name].origin;
  }
  if (!request.swept_keys.empty()) {
    request.id += "[" + request.parameters.only(request.swept_keys).label() + "]";
  }
  if (const auto objection = file.spec->object(request.parameters)) request.refuse(*objection);
  return request;
}

}  // namespace

void RunRequest::refuse(const Objection& objection) const {
  throw InputError(fmt::format("{}: {} (in {})", origins.at(objection.key), objection.reason, id));
}

std::vector<RunRequest> list_runs(const CaseFile& file) {
  std::vector<RunRequest> requests;
  std::set<std::string> ids;
  const std::size_t points = count_points(file);
  for (std::size_t point = 0; point < points; ++point) {
    const GivenValues settings = sweep_point(file, point);
    for (const Variant& variant : file.variants) {
      RunRequest request = request_for(file, variant, settings);
      // A variant that sets a swept key itself is the same run at each of that key's values.
      if (ids.insert(request.id).second) requests.push_back(std::move(request));
    }
  }
  return requests;
}

}  // namespace gpugap
