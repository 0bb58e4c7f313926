-- A user's own algorithm, in the library's shell.
local anc = require "anc"
local support = require "support"

local equal, refused, white = support.equal, support.refused, support.white
local tests = {}

local function dot(first, second)
  local sum = 0
  for n = 1, #first do
    sum = sum + first[n] * second[n]
  end
  return sum
end

local function push(line, sample)
  table.insert(line, 1, sample)
  table.remove(line)
end

local Fxlms = { block = 1, taps = 12, step = 0.05 }
Fxlms.__index = Fxlms

function Fxlms.new()
  local function zeros()
    return anc.buffer(Fxlms.taps):totable()
  end
  return setmetatable({ weights = zeros(), heard = zeros(), filtered = zeros() }, Fxlms)
end

function Fxlms:render(reference)
  push(self.heard, reference[1])
  push(self.filtered, dot(support.SECONDARY, self.heard))
  return { dot(self.weights, self.heard) }
end

function Fxlms:adapt(errors)
  local rate = self.step / (dot(self.filtered, self.filtered) + 1e-300)
  for n, filtered in ipairs(self.filtered) do
    self.weights[n] = self.weights[n] - rate * errors[1] * filtered
  end
end

--- An algorithm that plays its reference, with these fields in place of its own.
local function echo(fields)
  local defaults = { block = 16, adapt = function() end }
  function defaults.render(_, reference)
    return reference
  end
  return setmetatable(fields or {}, { __index = defaults })
end

local function simulate(algorithm, options)
  return anc.simulate(support.plant(), algorithm, white(100), options)
end

tests["FxLMS written in Lua equals the built-in"] = function()
  local options = { taps = Fxlms.taps, step = Fxlms.step, guard = false }
  local expected = simulate(anc.Controller("fxlms", support.plant(), options))
  assert(support.power(expected.output) > 1e-5)
  equal(simulate(Fxlms.new()).output, expected.output, 1e-6)
end

tests["it sees the error, the played output and the rebuilt disturbance"] = function()
  local seen, noise = { {}, {}, {} }, white(100)
  local function adapt(_, ...)
    for index, signal in ipairs { ... } do
      table.move(signal:totable(), 1, #signal, #seen[index] + 1, seen[index])
    end
  end
  local run = anc.simulate(support.plant { limit = 0.0625 }, echo { adapt = adapt }, noise)
  local played = support.list(100, function(n)
    return math.max(-0.0625, math.min(noise[n], 0.0625))
  end)
  equal(seen, { run.error, played, support.convolve(support.PRIMARY, noise) }, 1e-6)
end

tests["one frame may be a number, or a value for each loudspeaker"] = function()
  for _, case in ipairs {
    { support.plant(), 0.5 },
    { anc.Plant({ 1 }, { { { 1 } }, { { 1 } } }, 16000), { 0.5, 2 } },
  } do
    local plant, frame = table.unpack(case)
    local function render()
      return frame
    end
    local controller = anc.Controller(echo { block = 1, render = render }, plant)
    equal(controller:process({ 0, 0 }, { 0, 0 }), { frame, frame })
  end
end

tests["it is held to the look-ahead that it states"] = function()
  local own = echo { lookahead = 2 }
  for _, controller in ipairs { own, anc.Controller(own, support.plant()) } do
    equal(simulate(controller, { lookahead = 2 }).output[1], white(100)[3])
    refused("made for a look%-ahead of 2", simulate, controller)
  end
end

tests["its error reaches the caller unchanged"] = function()
  for _, method in ipairs { "render", "adapt" } do
    for _, mine in ipairs { {}, "text", 42, false } do
      local function fail()
        error(mine, 0)
      end
      local controller <close> = anc.Controller(echo { [method] = fail }, support.plant())
      assert(select(2, pcall(simulate, controller)) == mine)
      assert(select(2, pcall(controller.process, controller, white(99), white(99))) == mine)
    end
  end
end

tests["a bad output is refused"] = function()
  for cause, output in pairs {
    ["has 1 frames"] = { 1 },
    ["2 channels"] = anc.buffer(16, 2),
    ["holds NaN"] = support.list(16, function()
      return 0 / 0
    end),
    ["must be a buffer"] = "loud",
  } do
    refused("render returned .*" .. cause, simulate, echo {
      render = function()
        return output
      end,
    })
  end
  refused("render returned is missing", simulate, echo { render = function() end })
end

tests["an incomplete algorithm is refused"] = function()
  for _, own in ipairs { {}, echo { adapt = false }, echo { render = 1 }, "custom" } do
    refused("render.*adapt.*block", anc.Controller, own, support.plant())
  end
end

tests["it cannot call into its own controller"] = function()
  for _, method in ipairs { "close", "reset", "adapt" } do
    local own = echo {
      render = function(self)
        self.controller[method](self.controller)
      end,
    }
    own.controller = anc.Controller(own, support.plant())
    refused("controller is busy", simulate, own.controller)
  end
end

tests["it runs in whichever coroutine calls it"] = function()
  local controller = coroutine.wrap(anc.Controller)(echo(), support.plant())
  for _ = 1, 2 do
    collectgarbage()
    equal(coroutine.wrap(simulate)(controller).output, white(100))
  end
end

tests["it cannot yield, and trying does not leave the controller busy"] = function()
  local own = echo { render = coroutine.yield }
  local controller = anc.Controller(own, support.plant())
  local good, problem = coroutine.resume(coroutine.create(simulate), controller)
  assert(not good and problem:find "yield")
  own.render = nil
  equal(simulate(controller).output, white(100))
end

tests["it may run the collector and keep what it is given"] = function()
  local kept = {}
  local function render(_, reference)
    table.insert(kept, reference)
    collectgarbage()
    return reference
  end
  simulate(echo { render = render })
  equal(kept[1], { table.unpack(white(100), 1, 16) })
end

tests["a controller in a cycle with its algorithm is collected"] = function()
  local alive = setmetatable({}, { __mode = "k" })
  coroutine.wrap(function()
    local own = echo()
    own.controller, alive[own] = anc.Controller(own, support.plant()), true
  end)()
  collectgarbage()
  collectgarbage()
  equal(next(alive), nil)
end

return tests
