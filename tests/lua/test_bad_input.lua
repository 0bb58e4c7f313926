-- Every refusal is an error that starts with "anc: " and gives the cause.
local anc = require "anc"
local support = require "support"

local SIZE, SOURCE, SPEAKER, MIC = support.SIZE, support.SOURCE, support.SPEAKER, support.MIC
local room, plant, noise = anc.Room(SIZE), support.plant(), support.white(100)
local tests = {}

local function fxlms()
  return anc.Controller("fxlms", plant)
end

local slow = anc.Plant({ 1 }, { 1 }, 8000)

-- What the message must say, and the call that earns it.
local REFUSALS = {
  { "%(5, 1, 1%) is outside the 3 x 4 x 2 m room", room.rir, room, { 5, 1, 1 }, MIC },
  { "1 mm apart", room.rir, room, MIC, MIC },
  { "too short.*shortest is 0.074", anc.Room, SIZE, { t60 = 0.05 } },
  { "too few to hold the direct sound", room.rir, room, SOURCE, MIC, { taps = 50 } },
  { "16000 Hz.*8000 Hz", anc.simulate, slow, fxlms(), noise },
  { "noise has 2 channels", anc.simulate, plant, fxlms(), { { 1, 2 } } },
  { "noise holds NaN at frame 1", anc.simulate, plant, fxlms(), { 1, 0 / 0 } },
  { "infinity at tap 0", anc.Plant, { math.huge }, { 1 }, 16000 },
  { "noise is silent", anc.design, plant, anc.buffer(100) },
  { "disturbance.*silent", anc.score, anc.buffer(100), noise, 16000, "nmse" },
  { 'nearest is "step"', anc.Controller, "fxlms", plant, { stpe = 0.1 } },
  { 'nearest is "fxlms"', anc.Controller, "lms", plant },
  { 'nearest is "metric"', anc.names, "metrics" },
  { "taps .* past the limit", anc.design, plant, noise, { taps = math.maxinteger } },
  { "rate .* limit", anc.Plant, { 1 }, { 1 }, 2 ^ 32 + 16000 },
  { "options must be a table", anc.Room, SIZE, 0.2 },
  { "option's name must be a string", anc.Room, SIZE, { 0.2 } },
  { "plant is needed here, not a room", anc.Controller, "fxlms", room },
  { "progress must be a function", anc.design, plant, noise, { progress = 1 } },
  { "{seconds, plant}", anc.simulate, plant, fxlms(), noise, { changes = { { plant, 0 } } } },
  { "{seconds, plant}", anc.simulate, plant, fxlms(), noise, { changes = plant } },
  { "noise is missing", anc.simulate, plant, fxlms() },
  { "samples .*missing", anc.resample, nil, 8000, 16000 },
  { "rate must be a number", anc.Plant, { 1 }, { 1 } },
  { "zero byte", anc.read, "a\0b.wav" },
  { "colon", room.rir, SOURCE, MIC },
  { "colon", plant.stream },
  { "colon", plant.close },
  { "colon", fxlms().process, anc.buffer(noise), noise },
}

for index, refusal in ipairs(REFUSALS) do
  tests[("refusal %02d says: %s"):format(index, refusal[1])] = function()
    support.refused(table.unpack(refusal, 1, 8))
  end
end

local cyclic = {}
cyclic[1] = cyclic

local ODD_VALUES = table.pack(
  nil, true, false, -1, 0, 0.5, 2 ^ 31, math.maxinteger, math.mininteger, math.huge, 0 / 0,
  "", "no/such", "\0", {}, { {} }, { "no/such" }, { true }, { { 1 }, { 1, 2 } }, { {}, 0 }, cyclic,
  { x = 1 }, { _box = 1 }, { [print] = print }, { plant, 1 }, { room }, function() end,
  io.stdout, coroutine.create(print), anc.buffer(0, 0), anc.buffer(3, 0), anc.buffer(1, 1, 1, 1),
  room, plant
)

local function option(call, name, ...)
  local arguments = table.pack(...)
  return function(value)
    arguments[arguments.n + 1] = { [name] = value }
    return call(table.unpack(arguments, 1, arguments.n + 1))
  end
end

local function set(object, key, value)
  object[key] = value
end

--- Calls with good arguments; `path` is a sound file.
local function calls(path)
  local controller, fixed, stream = fxlms(), anc.Controller("fixed", plant), plant:stream()
  local reader, writer, buffer = anc.Reader(path), anc.Writer(path, 16000), anc.buffer(noise)
  local tiny = { width = 1, layers = 1, taps = 4, layer_taps = 4 }
  local model, clips = anc.Model("hybrid", tiny), { batch = 1, clip_seconds = 0.01 }
  local sampler, scorer = anc.Sampler(plant, noise, clips), anc.Scorer(noise, 16000, "snr")
  local enhancer = anc.Enhancer(16000, { method = "nlms", references = 1 })
  local search = anc.Optimizer({ { 0, 1 } }, { method = "grid" })
  local long = anc.buffer(support.white(1200))
  local zone = anc.QuietZone(room, SOURCE, SPEAKER, MIC, { count = 1, taps = 200 })
  local heard = support.white(400)
  local designed, few = zone:design(heard, { taps = 8 }), { evaluations = 2, metrics = "snr" }
  local function zero()
    return 0
  end
  local function fresh(make, name)
    return function(...)
      local object = make()
      return object[name](object, ...)
    end
  end
  local function rendered()
    local one = fxlms()
    one:render { 0.1 }
    return one
  end
  local function asked()
    return search:copy()
  end
  return {
    Stream = { anc.Stream, plant },
    decimated = { plant.decimated, plant, 2 },
    adapt = { fresh(rendered, "adapt"), { 0.1 } },
    offer = { option(fresh(fxlms, "offer"), "coefficients"), anc.buffer(512) },
    QuietZone = { anc.QuietZone, room, SOURCE, SPEAKER, MIC, { count = 1, taps = 200 } },
    ["zone:score"] = { zone.score, zone, designed, heard, { shells = 1, count = 1 } },
    nmse_at = { zone.nmse_at, zone, MIC, designed, heard, {} },
    excitation = { anc.excitation, 1, 0.01, {} },
    identify = { anc.identify, long, long, 16000, { taps = 4 } },
    report = { anc.report, plant, long, { taps = 8, milliseconds = 0 } },
    Model = { anc.Model, "hybrid", tiny },
    run = { model.run, model, noise, {} },
    weights = { function(...) set(model:copy(), "weights", ...) end, { gain = { 1 } } },
    Sampler = { anc.Sampler, plant, noise, clips },
    draw = { sampler.draw, sampler, 0 },
    gradients = { sampler.gradients, sampler, model, 0, {} },
    train = {
      function(a, b, c) anc.train(a, b, c, { steps = 0, clip_seconds = 0.01 }) end,
      model, plant, noise,
    },
    Scorer = { anc.Scorer, noise, 16000, { "snr" }, {} },
    ["Scorer:score"] = { scorer.score, scorer, noise },
    score_batch = { anc.score_batch, { { noise, noise } }, 16000, "snr", {} },
    mix = { anc.mix, noise, noise, 0, {} },
    enhance = { anc.enhance, noise, 16000, {} },
    cancel = { option(anc.enhance, "reference", noise, 16000), noise },
    Enhancer = { anc.Enhancer, 16000, {} },
    ["Enhancer:process"] = { enhancer.process, enhancer, noise, noise, anc.buffer(100) },
    Optimizer = { anc.Optimizer, { { 0, 1 } }, {} },
    tell = { fresh(asked, "tell"), search:ask(), anc.buffer(#search:ask()) },
    minimize = { anc.minimize, zero, { { 0, 1 } }, { evaluations = 2 } },
    grid_search = { anc.grid_search, zero, { social = { 1 } }, { seeds = 1 } },
    tune = { anc.tune, { { noise, long:slice(1, 100) } }, 16000, "iir", few },
    tune_controller = { anc.tune_controller, plant, controller, noise, few },
    Reader = { anc.Reader, path, {} },
    load = { function(to) plant:save(to) anc.load(to) end, support.file ".plant" },
    names = { anc.names, "metric" },
    buffer = { anc.buffer, 2, 2 },
    slice = { buffer.slice, buffer, 1, 2 },
    Room = { anc.Room, SIZE, {} },
    absorption = { option(anc.Room, "absorption", SIZE), 0.5 },
    rir = { room.rir, room, SOURCE, MIC, { taps = 200 } },
    plant = { room.plant, room, SOURCE, SPEAKER, MIC, { taps = 200 } },
    sphere = { anc.sphere, MIC, 0.1, 2, {} },
    Plant = { anc.Plant, { 1 }, { 1 }, 16000, {} },
    feedback = { option(anc.Plant, "feedback", { 1 }, { 1 }, 16000), { { { 0, 1 } } } },
    stream = { stream.process, stream, noise, noise, anc.buffer(100) },
    reference = { stream.reference, stream, noise },
    Controller = { anc.Controller, "fxlms", plant, {} },
    process = { controller.process, controller, noise, noise, anc.buffer(100) },
    render = { fixed.render, fixed, noise, anc.buffer(100) },
    reset = { controller.reset, controller, {} },
    set = { function(...) set(fxlms(), ...) end, "step", 0.1 },
    coefficients = { function(...) set(fixed, "coefficients", ...) end, anc.buffer(512) },
    design = { anc.design, plant, noise, { taps = 8 } },
    simulate = { anc.simulate, plant, fxlms(), noise, {} },
    changes = { option(anc.simulate, "changes", plant, fxlms(), noise), { { 0, plant } } },
    tachometer = { option(anc.simulate, "reference", plant, fxlms(), noise), noise },
    score = { anc.score, noise, noise, 16000, "nmse", {} },
    read = { anc.read, path, {} },
    write = { anc.write, path, noise, 16000, {} },
    Writer = { anc.Writer, path, 16000, {} },
    ["Reader:read"] = { reader.read, reader, 1 },
    ["Writer:write"] = { writer.write, writer, noise },
    resample = { anc.resample, noise, 16000, 8000 },
    noise = { anc.noise, "pink", 0.01, {} },
    describe = { anc.describe, "metric", "nmse" },
  }
end

tests["any value for any argument works or is refused"] = function()
  local path, escaped = support.file ".wav", {}
  anc.write(path, noise, 16000)
  for name, call in pairs(calls(path)) do
    call[1](table.unpack(call, 2))
    for position = 2, #call do
      for odd = 1, ODD_VALUES.n do
        local changed = table.move(call, 1, #call, 1, {})
        changed[position] = ODD_VALUES[odd]
        local good, problem = pcall(table.unpack(changed, 1, #call))
        if not good and not problem:find "^anc: " then
          local format = "%s, argument %d, odd value %d: %s"
          escaped[#escaped + 1] = format:format(name, position - 1, odd, problem)
        end
      end
    end
  end
  assert(#escaped == 0, table.concat(escaped, "\n"))
end

return tests
