-- Controllers, their design, and the closed loop.
local acoustics = require "anc.acoustics"
local core = require "anc.core"
local handle = require "anc.handle"

local control = {}

local Controller = handle.class("controller", function(controller)
  return ("%s for %s, look-ahead %d"):format(controller.algorithm, controller.plant, controller.lookahead)
end)

--- `algorithm` is a name, or your own object with `render`, `adapt` and `block`.
function control.Controller(algorithm, plant, options)
  if type(algorithm) ~= "table" then
    return handle.wrap(core.ctx_create(algorithm, handle.box(plant), options))
  elseif not (algorithm.render and algorithm.adapt and algorithm.block) then
    handle.fail "an algorithm of your own needs render(reference), adapt(error) and block"
  end
  options = handle.options(options, { block = algorithm.block })
  local box = core.ctx_create("custom", handle.box(plant), options)
  core.attach(box, algorithm)
  return rawset(handle.wrap(box), "_own", algorithm)
end

Controller.getters.plant = acoustics.plant_of
Controller.getters.speakers = acoustics.channels "speakers"

function Controller.getters.coefficients(controller)
  local plant = controller.plant
  local values = core.buffer(plant.references, plant.speakers, controller.taps or 1)
  core.get_coefficients(controller._box, values)
  return values
end

function Controller.__newindex(controller, key, value)
  if key == "coefficients" then
    core.set_coefficients(controller._box, value)
  else
    core.ctx_set_option(controller._box, key, value)
  end
end

function Controller.methods:process(reference, errors, into)
  into = into or handle.audio_like(reference, self.speakers)
  core.process(self._box, reference, errors, into)
  return into
end

function Controller.methods:render(reference, into)
  into = into or handle.audio_like(reference, self.speakers)
  core.render(self._box, reference, into)
  return into
end

function Controller.methods:adapt(errors)
  core.adapt(self._box, errors)
end

function Controller.methods:reset(options)
  core.ctx_reset(self._box, handle.options(options).keep_learned or false)
end

function Controller.methods:copy()
  if self._own then
    handle.fail "a controller with your own algorithm cannot be copied; make another"
  end
  return handle.wrap(core.copy(self._box))
end

local function is_rated(noise)
  return type(noise) == "table" and #noise == 2 and type(noise[1]) ~= "number" and type(noise[2]) == "number"
end

--- A file or {samples, rate} is resampled; bare samples are at the plant's rate.
local function conform(plant_box, noise)
  if type(noise) == "string" then
    local sound = core.sound_read(noise, nil)
    noise = { sound.samples, sound.rate }
  end
  return is_rated(noise) and core.plant_conform(plant_box, noise[1], noise[2]).samples or noise
end

--- Tables of tables are one recording if each inner table is a frame.
local function recordings_of(noise, references)
  local first = type(noise) == "table" and not is_rated(noise) and noise[1] or 0
  local is_frame = type(first) == "table" and #first == references and type(first[1]) == "number"
  return (type(first) == "number" or is_frame) and { noise } or noise
end

function control.design(plants, noise, options)
  local boxes, recordings = {}, {}
  local is_list = type(plants) == "table" and not rawget(plants, "_box")
  for index, plant in ipairs(is_list and plants or { plants }) do
    boxes[index] = handle.box(plant)
  end
  local references = boxes[1] and core.describe(boxes[1])["options.references"]
  for index, recording in ipairs(recordings_of(noise, references)) do
    recordings[index] = conform(boxes[1], recording)
  end
  return handle.wrap(core.design(boxes, recordings, options))
end

local Simulation = {}

function Simulation.__tostring(run)
  local values = {}
  for mic, nmse in ipairs(run.nmse or {}) do
    values[mic] = ("%.2f"):format(nmse)
  end
  return ("<anc simulation: NMSE %s dB, look-ahead %d>"):format(table.concat(values, ", "), run.lookahead)
end

--- Takes the option `changes`, a list of {seconds, plant}.
function control.simulate(plant, controller, noise, options)
  options = handle.options(options)
  local changes = options.changes or {}
  options.changes = nil
  if type(changes) ~= "table" or #changes > 0 then
    options.change_times, options.change_plants = {}, {}
    for index, change in ipairs(type(changes) == "table" and changes or { changes }) do
      if type(change) ~= "table" or #change ~= 2 then
        handle.fail "changes must be a list of {seconds, plant}"
      end
      options.change_times[index], options.change_plants[index] = change[1], handle.box(change[2])
    end
  end
  if type(controller) == "table" and not rawget(controller, "_box") then
    controller = control.Controller(controller, plant, { lookahead = controller.lookahead })
  end
  local box = handle.box(plant)
  return setmetatable(core.simulate(box, handle.box(controller), conform(box, noise), options), Simulation)
end

return control
