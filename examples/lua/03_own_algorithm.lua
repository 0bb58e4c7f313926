-- Score an algorithm of your own: here, FxLMS that uses only the sign of the error.
-- Usage: lua5.4 03_own_algorithm.lua
local anc = require "anc"

local TAPS, STEP = 512, 0.001

local function dot(a, b)
  local sum = 0
  for tap = 1, TAPS do
    sum = sum + a[tap] * b[tap]
  end
  return sum
end

local function push(history, value)
  table.move(history, 1, TAPS - 1, 2)[1] = value
end

local function sign_error_fxlms(secondary_path)
  local weights = anc.buffer(TAPS):totable()
  local heard = anc.buffer(TAPS):totable() -- the reference, newest first
  local filtered = anc.buffer(TAPS):totable() -- the same, through the secondary path
  local algorithm = { block = 1 } -- it needs the error after every frame

  function algorithm.render(_, reference)
    push(heard, reference[1])
    push(filtered, dot(secondary_path, heard))
    return { dot(weights, heard) }
  end

  function algorithm.adapt(_, errors)
    local step = (errors[1] < 0 and -STEP or STEP) / math.sqrt(dot(filtered, filtered) + 1e-6)
    for tap = 1, TAPS do
      weights[tap] = weights[tap] - step * filtered[tap]
    end
  end

  return algorithm
end

local room = anc.Room({ 3, 4, 2 }, { t60 = 0.2, rate = 16000 })
local source, speaker, mic = { 1.5, 1, 1 }, { 1.5, 2.5, 1 }, { 1.5, 3, 1 }
local plant = room:plant(source, speaker, mic, { taps = TAPS })
local controller = anc.Controller(sign_error_fxlms(plant.secondary[1][1]:totable()), plant)
local run = anc.simulate(plant, controller, anc.noise("machine", 1, { rate = plant.rate }))
print(("sign-error: NMSE %.2f dB, look-ahead %d"):format(run.nmse[1], run.lookahead))
