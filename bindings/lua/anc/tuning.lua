-- Tuning an enhancer or a controller on your own recordings.
local control = require "anc.control"
local core = require "anc.core"
local enhancement = require "anc.enhancement"
local handle = require "anc.handle"
local noises = require "anc.noises"

local tuning = {}

local TRAINING, VALIDATION, NAN = 0, 1, 0 / 0

--- Calls `visit` for each name in a string or a list, with `default`, and each name = value.
local function each_named(given, default, visit)
  if type(given) == "string" then
    for name in given:gmatch "[^%s,]+" do
      visit(name, default)
    end
    return
  end
  local named = {}
  for key, value in pairs(handle.options(given)) do
    local is_listed = type(key) == "number"
    named[#named + 1] = { tostring(is_listed and value or key), is_listed and default or value }
  end
  table.sort(named, function(a, b)
    return a[1] < b[1]
  end)
  for _, pair in ipairs(named) do
    visit(pair[1], pair[2])
  end
end

local Tuning = { __index = {} }

function Tuning.__tostring(found)
  local summary = "<anc tuning from %g to %g, in %d evaluations of %s>"
  return summary:format(found.baseline, found.fitness, found.nfev, found.method)
end

function Tuning.__index:save(path)
  self.tuned:save(path)
end

local function search(tuner, options, make_tuned)
  each_named(handle.taken(options, "search"), { NAN, NAN }, function(name, span)
    if type(span) ~= "table" or #span ~= 2 then
      handle.fail("the range of %s must be {low, high}", name)
    end
    core.tuner_set_range(tuner, name, span[1], span[2])
  end)
  each_named(handle.taken(options, "metrics"), 1, function(name, weight)
    core.tuner_add_metric(tuner, name, weight)
  end)
  local objective, method = handle.taken(options, "objective"), handle.taken(options, "method")
  local measure = handle.is_callable(objective) and function(output, clean)
    return { objective(output, clean) or false }
  end
  local found = handle.nest(core.tune(tuner, measure or objective, method, options))
  found.tuned = handle.wrap(make_tuned(tuner))
  core.close(tuner)
  return setmetatable(found, Tuning)
end

local function checked_pairs(list)
  for _, pair in ipairs(type(list) == "table" and list or { false }) do
    if type(pair) ~= "table" or not handle.is_array(pair[2]) then
      handle.fail "pairs must be a list of {clean, noisy} or {clean, noisy, reference}"
    end
  end
  return list
end

local function channels_of(audio)
  return not audio and 0 or handle.is_array(audio[1]) and #audio[1] or 1
end

--- Each pair is {clean, noisy} or {clean, noisy, reference}; clean may be false. `enhancer` is a
-- method's name or an Enhancer. Beside the optimiser's options, it takes `method`, `search`,
-- `metrics`, `objective` and `validation`.
function tuning.tune(list, rate, enhancer, options)
  options = handle.options(options)
  local sets = { [TRAINING] = list, [VALIDATION] = handle.taken(options, "validation", {}) }
  local first = checked_pairs(list)[1] or handle.fail "there is nothing to tune on; give a pair"
  if not handle.is_object(enhancer) then
    local shape = { channels = channels_of(first[2]), references = channels_of(first[3]) }
    enhancer = enhancement.Enhancer(rate, handle.options(shape, { method = enhancer }))
  end
  if enhancer.rate ~= rate then
    handle.fail("the enhancer is for %s Hz, but the pairs are at %s Hz", enhancer.rate, rate)
  end
  local tuner = core.tuner_create(handle.box(enhancer))
  for use = TRAINING, VALIDATION do
    for _, pair in ipairs(checked_pairs(sets[use])) do
      core.tuner_add_pair(tuner, use, pair[1] or nil, pair[2], pair[3])
    end
  end
  return search(tuner, options, core.tuner_enhancer)
end

--- Every noise is simulated on every plant. `controller` is an algorithm's name or a Controller.
function tuning.tune_controller(plants, controller, noise, options)
  options = handle.options(options)
  local sets = { [TRAINING] = noise or false, [VALIDATION] = handle.taken(options, "validation") }
  if type(controller) == "string" then
    local first = type(plants) == "table" and not handle.is_object(plants) and plants[1]
    controller = control.Controller(controller, first or plants)
  end
  local tuner = core.tuner_create(handle.box(controller))
  for use, given in pairs(sets) do
    local boxes, recordings = noises.plants_and_recordings(plants, given)
    for _, plant in ipairs(boxes) do
      for _, recording in ipairs(recordings) do
        core.tuner_add_noise(tuner, use, plant, recording)
      end
    end
  end
  return search(tuner, options, core.tuner_controller)
end

return tuning
