-- The life cycle that all objects share, storage and the catalog.
local anc = require "anc"
local support = require "support"

local equal, refused, white = support.equal, support.refused, support.white
local tests = {}

local function plant_stream(plant)
  return plant:stream():process(white(50), white(50, 1))
end

local function process(object)
  return object:process(white(77), white(77, 1))
end

local KINDS = {
  room = {
    make = function()
      return anc.Room(support.SIZE, { t60 = 0.3 })
    end,
    use = function(room)
      return room:rir(support.SOURCE, support.MIC, { taps = 200 })
    end,
    shown = "3 x 4 x 2 m, t60 0.3 s",
  },
  plant = { make = support.plant, use = plant_stream, shown = "1 x 1 x 1 at 16000 Hz" },
  stream = {
    make = function()
      return support.plant():stream()
    end,
    use = process,
    shown = "1 x 1 x 1",
  },
  controller = {
    make = function()
      return anc.Controller("fxlms", support.plant())
    end,
    use = process,
    shown = "fxlms",
  },
  scorer = {
    make = function()
      return anc.Scorer(white(99), 8000, "snr")
    end,
    use = function(scorer)
      return scorer:score(white(99, 1)).snr
    end,
    shown = "snr against 99 frames",
  },
}

for kind, case in pairs(KINDS) do
  tests[("a %s describes itself"):format(kind)] = function()
    assert(tostring(case.make()):find(("^<anc %s: .*%s.*>$"):format(kind, case.shown)))
  end

  tests[("a %s's copy carries on alone and alike"):format(kind)] = function()
    local original = case.make()
    case.use(original)
    local twin, expected = original:copy(), case.use(original)
    original:close()
    equal(case.use(twin), expected)
  end

  tests[("a %s that was closed with its block refuses every use"):format(kind)] = function()
    local object = case.make()
    do
      local held <close> = object
      case.use(held)
    end
    object:close()
    refused("is closed", case.use, object)
    refused("is closed", object.copy, object)
    assert(tostring(object):find "closed")
  end

  tests[("a %s's fields cannot be overwritten"):format(kind)] = function()
    local object = case.make()
    case.use(object)
    for _, field in ipairs { "speakers", "mics", "rate" } do
      refused(field, function()
        object[field] = 2
      end)
    end
  end
end

tests["rooms, plants and controllers load as they were saved"] = function()
  for _, case in ipairs { KINDS.room, KINDS.plant, KINDS.controller } do
    local original, path = case.make(), support.file "-é.safetensors"
    case.use(original)
    original:save(path)
    if original.reset then
      original:reset { keep_learned = true }
    end
    equal(case.use(anc.load(path)), case.use(original))
  end
end

tests["a controller outlives its plant"] = function()
  local plant = support.plant()
  local controller = anc.Controller("fxlms", plant)
  plant:close()
  collectgarbage()
  equal(controller.plant.secondary, { { support.SECONDARY } })
end

tests["an object that a finaliser brings back counts as closed"] = function()
  local revived
  coroutine.wrap(function()
    local function revive(holder)
      revived = holder.plant
    end
    setmetatable({ plant = support.plant() }, { __gc = revive })
  end)()
  collectgarbage()
  refused("is closed", plant_stream, revived)
end

tests["calls survive a collector that never rests"] = function()
  local function job()
    local plant = support.plant()
    local controller = anc.design({ plant, support.plant() }, { white(99), white(99, 1) })
    local options = { reference = white(99), changes = { { 0.001, support.plant() } } }
    return anc.simulate(plant, controller, white(99), options).error
  end
  local expected = job()
  collectgarbage("incremental", 1, 1000)
  local good, errors = pcall(job)
  collectgarbage("incremental", 200, 100)
  assert(good, errors)
  equal(errors, expected)
end

tests["the catalog describes what exists"] = function()
  assert(table.concat(anc.names "controller", " "):find "fxlms")
  local step = anc.describe("controller", "fxlms").options.step
  equal({ step.type, step.live }, { "real", true })
  equal(anc.describe("metric", "nmse").options, {})
  equal(anc.build_info().limits.taps, 2 ^ 20)
  assert(anc.version:find "^%d+%.%d+%.%d+$")
end

tests["loading the module sets no global"] = function()
  assert(rawget(_G, "anc") == nil and rawget(_G, "core") == nil)
end

-- Converting the table allocates, which runs the collector and so the finaliser.
tests["a finaliser cannot close a controller in the middle of an offer"] = function()
  local controller, filter, refusals = anc.Controller("fixed", support.plant()), {}, 0
  for tap = 1, controller.taps do
    filter[tap] = 0
  end
  local closer = {
    __gc = function()
      refusals = refusals + (pcall(controller.close, controller) and 0 or 1)
    end,
  }
  local offer = require("anc.core").offer
  collectgarbage("incremental", 100, 1000, 20)
  for _ = 1, 20 do
    controller = anc.Controller("fixed", support.plant())
    collectgarbage()
    setmetatable({}, closer)
    local good, problem = pcall(offer, controller._box, nil, filter)
    assert(good or problem:find "closed", problem)
  end
  collectgarbage("incremental", 200, 100, 13)
  assert(refusals > 0)
end

return tests
