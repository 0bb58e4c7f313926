// The main job from C++, with handles that free themselves.
#include <anc/anc.h>
#include <iostream>
#include <memory>
#include <stdexcept>

template <class Thing, class... Parameters, class... Arguments>
static auto make(anc_status (*create)(Thing **, Parameters...), Arguments... arguments)
{
    Thing *thing = nullptr;
    if (create(&thing, arguments...) != ANC_OK)
        throw std::runtime_error(anc_last_error());
    return std::unique_ptr<Thing, void (*)(void *)>(thing, anc_destroy);
}

int main()
{
    const double size[] = {3, 4, 2};
    const double source[] = {1.5, 1, 1}, speaker[] = {1.5, 2.5, 1}, mic[] = {1.5, 3, 1};
    const auto room = make(anc_room_create, size, nullptr);
    const auto plant = make(anc_room_plant, room.get(), source, 1, speaker, 1, mic, 1, nullptr);
    const auto noise = make(anc_noise, "machine", 4, nullptr);
    for (const char *name : {"auto", "fxlms"}) {
        const auto controller = make(anc_ctx_create, name, plant.get(), nullptr);
        const auto run = make(anc_simulate, plant.get(), controller.get(),
                              anc_result_floats(noise.get(), "samples"),
                              anc_result_size(noise.get(), "samples", 0), 1, nullptr);
        std::cout << name << ": NMSE " << *anc_result_doubles(run.get(), "nmse") << " dB\n";
    }
}
