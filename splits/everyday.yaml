# Model-written and model-checked four-way questions for small models, answer positions balanced.
name: everyday
origin: model-written
scoring: choice
items:
  - id: animals-01
    prompt: Which animal has a trunk?
    choices: [zebra, giraffe, camel, elephant]
    answer: D
    topic: animals
  - id: animals-02
    prompt: Which pet barks at strangers?
    choices: [hamster, cat, rabbit, dog]
    answer: D
    topic: animals
  - id: animals-03
    prompt: What is a baby cat called?
    choices: [chick, puppy, kitten, foal]
    answer: C
    topic: animals
  - id: animals-04
    prompt: Which farm animal says moo?
    choices: [pig, horse, goat, cow]
    answer: D
    topic: animals
  - id: animals-05
    prompt: Which insects make honey?
    choices: [beetles, flies, bees, moths]
    answer: C
    topic: animals
  - id: animals-06
    prompt: What covers the body of a bird?
    choices: [fur, wool, spines, feathers]
    answer: D
    topic: animals
  - id: animals-07
    prompt: Which animal has the longest neck?
    choices: [lion, buffalo, gorilla, giraffe]
    answer: D
    topic: animals
  - id: animals-08
    prompt: Which creature spins a web to catch flies?
    choices: [beetle, snail, spider, cricket]
    answer: C
    topic: animals
  - id: animals-09
    prompt: Which African animal looks like a horse with black and white stripes?
    choices: [hyena, antelope, leopard, zebra]
    answer: D
    topic: animals
  - id: animals-10
    prompt: Which animal hops and carries its baby in a pouch?
    choices: [gazelle, kangaroo, hare, rabbit]
    answer: B
    topic: animals
  - id: animals-11
    prompt: Which humped animal carries people across deserts?
    choices: [mule, horse, camel, ox]
    answer: C
    topic: animals
  - id: animals-12
    prompt: Which farm animal is sheared for its wool?
    choices: [sheep, horse, goose, pig]
    answer: A
    topic: animals
  - id: animals-13
    prompt: What does a fish use to breathe underwater?
    choices: [scales, fins, gills, whiskers]
    answer: C
    topic: animals
  - id: animals-14
    prompt: Which bird hoots at night?
    choices: [gull, robin, swan, owl]
    answer: D
    topic: animals
  - id: animals-15
    prompt: Which big cat is known as the king of the jungle?
    choices: [lion, lynx, cheetah, puma]
    answer: A
    topic: animals
  - id: animals-16
    prompt: Which bird quacks?
    choices: [duck, pigeon, crow, hen]
    answer: A
    topic: animals
  - id: animals-17
    prompt: What do birds build to lay their eggs in?
    choices: [nests, webs, hives, dams]
    answer: A
    topic: animals
  - id: animals-18
    prompt: Which slow reptile carries a hard shell on its back?
    choices: [gecko, tortoise, lizard, python]
    answer: B
    topic: animals
  - id: animals-19
    prompt: Which colorful pet bird is famous for copying human speech?
    choices: [dove, parrot, canary, finch]
    answer: B
    topic: animals
  - id: animals-20
    prompt: Which flightless bird lives in Antarctica?
    choices: [kiwi, ostrich, penguin, turkey]
    answer: C
    topic: animals
  - id: animals-21
    prompt: What does a tadpole grow into?
    choices: [crab, frog, fish, snake]
    answer: B
    topic: animals
  - id: animals-22
    prompt: Which plant do giant pandas mainly eat?
    choices: [seaweed, bamboo, cactus, clover]
    answer: B
    topic: animals
  - id: animals-23
    prompt: How many legs does an adult insect have?
    choices: [four, six, eight, ten]
    answer: B
    topic: animals
  - id: animals-24
    prompt: Which animal fells trees to build dams?
    choices: [beaver, badger, otter, weasel]
    answer: A
    topic: animals
  - id: animals-25
    prompt: Which sea creature has eight arms and squirts ink?
    choices: [seahorse, octopus, lobster, dolphin]
    answer: B
    topic: animals
  - id: animals-26
    prompt: What is the largest animal alive today?
    choices: [polar bear, blue whale, African elephant, white shark]
    answer: B
    topic: animals
  - id: animals-27
    prompt: Which mammal can truly fly?
    choices: [mole, bat, lemur, rat]
    answer: B
    topic: animals
  - id: animals-28
    prompt: Which lizard is famous for changing color?
    choices: [monitor, skink, chameleon, gecko]
    answer: C
    topic: animals
  - id: animals-29
    prompt: What is the fastest animal on land?
    choices: [cheetah, greyhound, horse, gazelle]
    answer: A
    topic: animals
  - id: animals-30
    prompt: What is a group of wolves called?
    choices: [pack, swarm, flock, school]
    answer: A
    topic: animals
  - id: animals-31
    prompt: Which black and white animal sprays a foul smell when threatened?
    choices: [zebra, skunk, panda, raccoon]
    answer: B
    topic: animals
  - id: animals-32
    prompt: Which pink wading bird often stands on one leg?
    choices: [pelican, heron, puffin, flamingo]
    answer: D
    topic: animals
  - id: animals-33
    prompt: What comes out of a chrysalis?
    choices: [scorpion, butterfly, cricket, spider]
    answer: B
    topic: animals
  - id: animals-34
    prompt: Which male bird spreads a huge fan of eye-spotted tail feathers?
    choices: [rooster, eagle, stork, peacock]
    answer: D
    topic: animals
  - id: animals-35
    prompt: What grows on the head of a male deer?
    choices: [tusks, antennae, antlers, quills]
    answer: C
    topic: animals
  - id: animals-36
    prompt: Which Australian animal feeds almost entirely on eucalyptus leaves?
    choices: [koala, dingo, emu, wombat]
    answer: A
    topic: animals
  - id: animals-37
    prompt: What is a baby horse called?
    choices: [cub, calf, lamb, foal]
    answer: D
    topic: animals
  - id: animals-38
    prompt: Which large rodent is protected by long sharp quills?
    choices: [porcupine, capybara, marmot, beaver]
    answer: A
    topic: animals
  - id: animals-39
    prompt: What is the long winter sleep of some animals called?
    choices: [camouflage, migration, pollination, hibernation]
    answer: D
    topic: animals
  - id: animals-40
    prompt: Which shellfish is farmed for pearls?
    choices: [shrimp, crab, lobster, oyster]
    answer: D
    topic: animals
  - id: animals-41
    prompt: Which mammal lays eggs?
    choices: [sloth, opossum, platypus, armadillo]
    answer: C
    topic: animals
  - id: animals-42
    prompt: What is a female sheep called?
    choices: [sow, ewe, mare, hen]
    answer: B
    topic: animals
  - id: animals-43
    prompt: Which animal is the offspring of a male donkey and a female horse?
    choices: [mule, llama, pony, stallion]
    answer: A
    topic: animals
  - id: animals-44
    prompt: Which whale has a single long spiral tusk?
    choices: [humpback, orca, narwhal, beluga]
    answer: C
    topic: animals
  - id: animals-45
    prompt: Which tiny nectar feeder can hover and fly backwards?
    choices: [nightingale, kingfisher, hummingbird, sparrow]
    answer: C
    topic: animals
  - id: animals-46
    prompt: What is the underground network of tunnels where rabbits live called?
    choices: [lodge, warren, roost, sty]
    answer: B
    topic: animals
  - id: animals-47
    prompt: In which fish does the male carry the eggs in a belly pouch?
    choices: [seahorse, swordfish, stingray, salmon]
    answer: A
    topic: animals
  - id: animals-48
    prompt: Which great ape has long reddish hair and lives in Borneo?
    choices: [orangutan, mandrill, gorilla, bonobo]
    answer: A
    topic: animals
  - id: animals-49
    prompt: Which extinct flightless bird lived on Mauritius?
    choices: [great auk, rhea, dodo, moa]
    answer: C
    topic: animals
  - id: animals-50
    prompt: Which small mammal is famous for fighting cobras?
    choices: [mongoose, chipmunk, gerbil, dormouse]
    answer: A
    topic: animals
  - id: food-01
    prompt: Which long yellow fruit do you peel before eating?
    choices: [plum, blueberry, cherry, banana]
    answer: D
    topic: food
  - id: food-02
    prompt: What is cheese usually made from?
    choices: [rice, flour, eggs, milk]
    answer: D
    topic: food
  - id: food-03
    prompt: Which vegetable are French fries cut from?
    choices: [onion, cabbage, potato, cucumber]
    answer: C
    topic: food
  - id: food-04
    prompt: How does sugar taste?
    choices: [sweet, sour, salty, bitter]
    answer: A
    topic: food
  - id: food-05
    prompt: Which long orange vegetable grows underground?
    choices: [carrot, pumpkin, celery, lettuce]
    answer: A
    topic: food
  - id: food-06
    prompt: Which hot drink is brewed from roasted beans?
    choices: [tea, lemonade, coffee, cider]
    answer: C
    topic: food
  - id: food-07
    prompt: Which fruit is most wine made from?
    choices: [peaches, oranges, melons, grapes]
    answer: D
    topic: food
  - id: food-08
    prompt: Which sour yellow fruit is often squeezed over fish?
    choices: [mango, pear, lemon, peach]
    answer: C
    topic: food
  - id: food-09
    prompt: What is the main ingredient of an omelette?
    choices: [beans, noodles, apples, eggs]
    answer: D
    topic: food
  - id: food-10
    prompt: Which dessert is topped with candles at a birthday party?
    choices: [yogurt, cake, jelly, custard]
    answer: B
    topic: food
  - id: food-11
    prompt: Which round Italian dish is a flat crust baked with tomato and cheese?
    choices: [pizza, tiramisu, ravioli, risotto]
    answer: A
    topic: food
  - id: food-12
    prompt: What is the first meal of the day called?
    choices: [breakfast, lunch, dinner, supper]
    answer: A
    topic: food
  - id: food-13
    prompt: Which frozen treat is served in a cone?
    choices: [fruit cake, rice pudding, apple pie, ice cream]
    answer: D
    topic: food
  - id: food-14
    prompt: Which vegetable makes your eyes water when you chop it?
    choices: [pea, carrot, onion, spinach]
    answer: C
    topic: food
  - id: food-15
    prompt: What is the main ingredient of ordinary ketchup?
    choices: [tomatoes, beets, radishes, cherries]
    answer: A
    topic: food
  - id: food-16
    prompt: Which meat comes from pigs?
    choices: [mutton, pork, veal, beef]
    answer: B
    topic: food
  - id: food-17
    prompt: Which grain is used in sushi?
    choices: [barley, rye, oats, rice]
    answer: D
    topic: food
  - id: food-18
    prompt: Which sweet is made from cocoa beans?
    choices: [chocolate, licorice, caramel, nougat]
    answer: A
    topic: food
  - id: food-19
    prompt: What is the yellow part of an egg called?
    choices: [core, rind, yolk, shell]
    answer: C
    topic: food
  - id: food-20
    prompt: What do you call a slice of bread browned by heat?
    choices: [porridge, dough, toast, batter]
    answer: C
    topic: food
  - id: food-21
    prompt: What makes bread dough rise?
    choices: [salt, yeast, pepper, oil]
    answer: B
    topic: food
  - id: food-22
    prompt: Which fruit is mashed to make guacamole?
    choices: [pineapple, papaya, apricot, avocado]
    answer: D
    topic: food
  - id: food-23
    prompt: What do you get by churning cream?
    choices: [yogurt, vinegar, butter, syrup]
    answer: C
    topic: food
  - id: food-24
    prompt: What is tofu traditionally made from?
    choices: [barley, lentils, potatoes, soybeans]
    answer: D
    topic: food
  - id: food-25
    prompt: Which large fruit has a green rind, red flesh and black seeds?
    choices: [watermelon, coconut, pineapple, mango]
    answer: A
    topic: food
  - id: food-26
    prompt: What are dried grapes called?
    choices: [figs, raisins, olives, dates]
    answer: B
    topic: food
  - id: food-27
    prompt: Which tree's sap is boiled into syrup for pancakes in Canada?
    choices: [maple, oak, willow, cedar]
    answer: A
    topic: food
  - id: food-28
    prompt: Which small red fruit has its seeds on the outside?
    choices: [plum, cranberry, cherry, strawberry]
    answer: D
    topic: food
  - id: food-29
    prompt: Which country do tacos come from?
    choices: [Mexico, Sweden, Japan, Greece]
    answer: A
    topic: food
  - id: food-30
    prompt: Which vegetable is fermented to make sauerkraut?
    choices: [asparagus, eggplant, cabbage, spinach]
    answer: C
    topic: food
  - id: food-31
    prompt: Which grain puffs up into a snack commonly eaten at the movies?
    choices: [barley, corn, rye, oats]
    answer: B
    topic: food
  - id: food-32
    prompt: Which fruit is traditionally pressed to make cider?
    choices: [lemon, apple, fig, banana]
    answer: B
    topic: food
  - id: food-33
    prompt: What is the main ingredient of hummus?
    choices: [peanuts, potatoes, chickpeas, olives]
    answer: C
    topic: food
  - id: food-34
    prompt: Which pasta comes in long thin strands?
    choices: [penne, ravioli, spaghetti, macaroni]
    answer: C
    topic: food
  - id: food-35
    prompt: What do you call cooking food in hot oil?
    choices: [steaming, frying, boiling, pickling]
    answer: B
    topic: food
  - id: food-36
    prompt: Which strong-smelling bulb is divided into cloves?
    choices: [turnip, garlic, ginger, radish]
    answer: B
    topic: food
  - id: food-37
    prompt: Which flaky French pastry is shaped like a crescent?
    choices: [baguette, macaron, eclair, croissant]
    answer: D
    topic: food
  - id: food-38
    prompt: Which cereal is ordinary white flour milled from?
    choices: [oats, millet, wheat, sorghum]
    answer: C
    topic: food
  - id: food-39
    prompt: Which green paste gives sushi a sharp burning kick?
    choices: [miso, wasabi, pesto, tahini]
    answer: B
    topic: food
  - id: food-40
    prompt: What is the meat of a deer called?
    choices: [venison, poultry, mutton, veal]
    answer: A
    topic: food
  - id: food-41
    prompt: Which nut is marzipan made from?
    choices: [walnut, pecan, almond, cashew]
    answer: C
    topic: food
  - id: food-42
    prompt: Which costly spice comes from a crocus flower?
    choices: [saffron, paprika, cumin, nutmeg]
    answer: A
    topic: food
  - id: food-43
    prompt: Which herb is the base of classic Genoese pesto?
    choices: [rosemary, basil, dill, sage]
    answer: B
    topic: food
  - id: food-44
    prompt: Which fruit is dried to make a prune?
    choices: [pear, plum, peach, cherry]
    answer: B
    topic: food
  - id: food-45
    prompt: Which spice is sold as rolled sticks of tree bark?
    choices: [cinnamon, cardamom, coriander, turmeric]
    answer: A
    topic: food
  - id: food-46
    prompt: Which fish does traditional caviar come from?
    choices: [haddock, tuna, mackerel, sturgeon]
    answer: D
    topic: food
  - id: food-47
    prompt: Which root vegetable gives borscht its deep red color?
    choices: [turnip, yam, parsnip, beet]
    answer: D
    topic: food
  - id: food-48
    prompt: Which flavoring comes from the pod of an orchid?
    choices: [peppermint, anise, vanilla, ginger]
    answer: C
    topic: food
  - id: food-49
    prompt: Which seeds are ground to make tahini?
    choices: [mustard, sesame, pumpkin, poppy]
    answer: B
    topic: food
  - id: food-50
    prompt: Which crisp sweet is made by baking whipped egg whites and sugar?
    choices: [praline, fudge, toffee, meringue]
    answer: D
    topic: food
  - id: home-and-tools-01
    prompt: Which tool is used to drive nails into wood?
    choices: [saw, wrench, hammer, file]
    answer: C
    topic: home-and-tools
  - id: home-and-tools-02
    prompt: What do you put into a lock to open it?
    choices: [key, coin, candle, spoon]
    answer: A
    topic: home-and-tools
  - id: home-and-tools-03
    prompt: Which utensil do you eat soup with?
    choices: [spoon, whisk, fork, knife]
    answer: A
    topic: home-and-tools
  - id: home-and-tools-04
    prompt: Which piece of furniture is made for sleeping on?
    choices: [table, bed, desk, shelf]
    answer: B
    topic: home-and-tools
  - id: home-and-tools-05
    prompt: Which appliance keeps milk cold?
    choices: [refrigerator, toaster, dishwasher, microwave]
    answer: A
    topic: home-and-tools
  - id: home-and-tools-06
    prompt: What do you sweep the floor with?
    choices: [pillow, broom, ladle, hammer]
    answer: B
    topic: home-and-tools
  - id: home-and-tools-07
    prompt: What do you dry yourself with after a shower?
    choices: [towel, curtain, carpet, napkin]
    answer: A
    topic: home-and-tools
  - id: home-and-tools-08
    prompt: In which room are meals cooked?
    choices: [bathroom, kitchen, hallway, bedroom]
    answer: B
    topic: home-and-tools
  - id: home-and-tools-09
    prompt: What do you look into to see your own face?
    choices: [mirror, basket, drawer, clock]
    answer: A
    topic: home-and-tools
  - id: home-and-tools-10
    prompt: Which two-bladed tool is used to cut paper?
    choices: [wrench, tongs, pliers, scissors]
    answer: D
    topic: home-and-tools
  - id: home-and-tools-11
    prompt: What do you rest your head on at night?
    choices: [pillow, bucket, tray, doormat]
    answer: A
    topic: home-and-tools
  - id: home-and-tools-12
    prompt: What do you hold over your head to stay dry in the rain?
    choices: [anchor, ladle, apron, umbrella]
    answer: D
    topic: home-and-tools
  - id: home-and-tools-13
    prompt: What do you climb to reach the roof of a house?
    choices: [wheelbarrow, rake, ladder, hose]
    answer: C
    topic: home-and-tools
  - id: home-and-tools-14
    prompt: What do you rub on your hands with water to get them clean?
    choices: [wax, paint, glue, soap]
    answer: D
    topic: home-and-tools
  - id: home-and-tools-15
    prompt: What do you use to remove pencil marks?
    choices: [sharpener, stapler, eraser, ruler]
    answer: C
    topic: home-and-tools
  - id: home-and-tools-16
    prompt: In which appliance do you roast a chicken?
    choices: [freezer, kettle, oven, blender]
    answer: C
    topic: home-and-tools
  - id: home-and-tools-17
    prompt: What are window panes usually made of?
    choices: [rubber, brick, steel, glass]
    answer: D
    topic: home-and-tools
  - id: home-and-tools-18
    prompt: Which tool is used to dig a hole in the garden?
    choices: [screwdriver, shovel, clamp, stapler]
    answer: B
    topic: home-and-tools
  - id: home-and-tools-19
    prompt: What do you push thread through in order to sew?
    choices: [nail, straw, needle, hinge]
    answer: C
    topic: home-and-tools
  - id: home-and-tools-20
    prompt: Which toothed item is used to tidy your hair?
    choices: [sponge, comb, razor, zipper]
    answer: B
    topic: home-and-tools
  - id: home-and-tools-21
    prompt: Which heated appliance presses the creases out of shirts?
    choices: [toaster, kettle, mixer, iron]
    answer: D
    topic: home-and-tools
  - id: home-and-tools-22
    prompt: Which container is meant for displaying cut flowers?
    choices: [saucepan, wok, wallet, vase]
    answer: D
    topic: home-and-tools
  - id: home-and-tools-23
    prompt: Which tool is swung to chop firewood?
    choices: [trowel, drill, rake, axe]
    answer: D
    topic: home-and-tools
  - id: home-and-tools-24
    prompt: Which garden tool gathers fallen leaves into a pile?
    choices: [hose, pickaxe, shears, rake]
    answer: D
    topic: home-and-tools
  - id: home-and-tools-25
    prompt: What do you use to open a traditional bottle of wine?
    choices: [spatula, corkscrew, grater, peeler]
    answer: B
    topic: home-and-tools
  - id: home-and-tools-26
    prompt: Which bowl full of holes is used to drain pasta?
    choices: [colander, ramekin, skillet, pitcher]
    answer: A
    topic: home-and-tools
  - id: home-and-tools-27
    prompt: Which machine cuts the grass in a yard?
    choices: [vacuum cleaner, leaf blower, lawn mower, cement mixer]
    answer: C
    topic: home-and-tools
  - id: home-and-tools-28
    prompt: What carries smoke from a fireplace out through the roof?
    choices: [porch, gutter, chimney, banister]
    answer: C
    topic: home-and-tools
  - id: home-and-tools-29
    prompt: Which tool is made for tightening nuts and bolts?
    choices: [mallet, wrench, hacksaw, chisel]
    answer: B
    topic: home-and-tools
  - id: home-and-tools-30
    prompt: What is the storage space just under the roof of a house called?
    choices: [cellar, patio, attic, lobby]
    answer: C
    topic: home-and-tools
  - id: home-and-tools-31
    prompt: Which kitchen tool shreds a block of cheese?
    choices: [grater, ladle, spatula, funnel]
    answer: A
    topic: home-and-tools
  - id: home-and-tools-32
    prompt: Which kitchen tool flattens pastry dough?
    choices: [rolling pin, corkscrew, can opener, egg timer]
    answer: A
    topic: home-and-tools
  - id: home-and-tools-33
    prompt: Which rubber cup on a stick clears a blocked toilet?
    choices: [squeegee, plunger, mop, duster]
    answer: B
    topic: home-and-tools
  - id: home-and-tools-34
    prompt: Which power tool makes round holes in walls?
    choices: [heat gun, jigsaw, drill, sander]
    answer: C
    topic: home-and-tools
  - id: home-and-tools-35
    prompt: What do you put under a drink to protect the table?
    choices: [hanger, doorstop, lampshade, coaster]
    answer: D
    topic: home-and-tools
  - id: home-and-tools-36
    prompt: Which part of a candle do you light?
    choices: [handle, wick, rim, base]
    answer: B
    topic: home-and-tools
  - id: home-and-tools-37
    prompt: Which small gripping tool pulls out a splinter?
    choices: [tongs, tweezers, shears, clamps]
    answer: B
    topic: home-and-tools
  - id: home-and-tools-38
    prompt: What joins a door to its frame and lets it swing?
    choices: [latches, knobs, handles, hinges]
    answer: D
    topic: home-and-tools
  - id: home-and-tools-39
    prompt: Which device keeps a home at a set temperature by switching the heating?
    choices: [doorbell, thermostat, intercom, barometer]
    answer: B
    topic: home-and-tools
  - id: home-and-tools-40
    prompt: Which cone-shaped utensil guides liquid into a narrow bottle?
    choices: [skewer, funnel, whisk, sieve]
    answer: B
    topic: home-and-tools
  - id: home-and-tools-41
    prompt: Which small cap protects a finger while sewing?
    choices: [bobbin, buckle, thimble, spool]
    answer: C
    topic: home-and-tools
  - id: home-and-tools-42
    prompt: Which tool uses a bubble to show whether a shelf is horizontal?
    choices: [plumb line, tape measure, set square, spirit level]
    answer: D
    topic: home-and-tools
  - id: home-and-tools-43
    prompt: Which flat hand tool does a bricklayer spread mortar with?
    choices: [trowel, rasp, crowbar, chisel]
    answer: A
    topic: home-and-tools
  - id: home-and-tools-44
    prompt: What is used with a mortar to grind spices?
    choices: [skewer, cleaver, pestle, baster]
    answer: C
    topic: home-and-tools
  - id: home-and-tools-45
    prompt: Which safety device melts to break an overloaded electric circuit?
    choices: [fuse, dimmer, socket, battery]
    answer: A
    topic: home-and-tools
  - id: home-and-tools-46
    prompt: What fills the gaps between bathroom tiles?
    choices: [grout, varnish, primer, sawdust]
    answer: A
    topic: home-and-tools
  - id: home-and-tools-47
    prompt: Which flat metal ring goes under a nut to spread the load?
    choices: [rivet, dowel, washer, staple]
    answer: C
    topic: home-and-tools
  - id: home-and-tools-48
    prompt: Which tool clamps work firmly to a bench between two jaws?
    choices: [vise, awl, gouge, plane]
    answer: A
    topic: home-and-tools
  - id: home-and-tools-49
    prompt: On which heavy iron block is hot metal hammered into shape?
    choices: [kiln, anvil, bellows, lathe]
    answer: B
    topic: home-and-tools
  - id: home-and-tools-50
    prompt: What is the ledge at the bottom of a window called?
    choices: [eave, lintel, rafter, sill]
    answer: D
    topic: home-and-tools
  - id: body-01
    prompt: Which parts of the body do you see with?
    choices: [knees, lips, ears, eyes]
    answer: D
    topic: body
  - id: body-02
    prompt: What do you hear with?
    choices: [ears, cheeks, toes, elbows]
    answer: A
    topic: body
  - id: body-03
    prompt: Which part of the face detects smells?
    choices: [forehead, eyebrow, chin, nose]
    answer: D
    topic: body
  - id: body-04
    prompt: Which organ pumps blood around the body?
    choices: [liver, stomach, heart, kidney]
    answer: C
    topic: body
  - id: body-05
    prompt: Which organ do you think with?
    choices: [bladder, lung, spleen, brain]
    answer: D
    topic: body
  - id: body-06
    prompt: What do you chew food with?
    choices: [ribs, nails, tonsils, teeth]
    answer: D
    topic: body
  - id: body-07
    prompt: What color is human blood?
    choices: [yellow, white, red, green]
    answer: C
    topic: body
  - id: body-08
    prompt: Which organs fill with air when you breathe in?
    choices: [lungs, intestines, kidneys, ovaries]
    answer: A
    topic: body
  - id: body-09
    prompt: Which part of the mouth has most of the taste buds?
    choices: [teeth, gums, lips, tongue]
    answer: D
    topic: body
  - id: body-10
    prompt: On which body parts do you wear shoes?
    choices: [hands, ears, feet, shoulders]
    answer: C
    topic: body
  - id: body-11
    prompt: How many toes does a person normally have in total?
    choices: [twelve, six, eight, ten]
    answer: D
    topic: body
  - id: body-12
    prompt: What drips from your eyes when you cry?
    choices: [wax, tears, milk, saliva]
    answer: B
    topic: body
  - id: body-13
    prompt: Which joint is in the middle of the leg?
    choices: [wrist, shoulder, knee, elbow]
    answer: C
    topic: body
  - id: body-14
    prompt: What is the short, thick digit on the side of your hand called?
    choices: [palm, thumb, shin, heel]
    answer: B
    topic: body
  - id: body-15
    prompt: Which body part connects the head to the shoulders?
    choices: [ankle, neck, waist, hip]
    answer: B
    topic: body
  - id: body-16
    prompt: What is a skeleton made of?
    choices: [nerves, muscles, veins, bones]
    answer: D
    topic: body
  - id: body-17
    prompt: What covers the whole outside of the human body?
    choices: [marrow, enamel, skin, cartilage]
    answer: C
    topic: body
  - id: body-18
    prompt: What is the hair that grows on a man's chin called?
    choices: [eyelash, beard, ponytail, braid]
    answer: B
    topic: body
  - id: body-19
    prompt: Which organ churns swallowed food with acid?
    choices: [liver, stomach, heart, spleen]
    answer: B
    topic: body
  - id: body-20
    prompt: What do you clap together to applaud?
    choices: [elbows, knees, hands, heels]
    answer: C
    topic: body
  - id: body-21
    prompt: Which joint connects the hand to the forearm?
    choices: [hip, ankle, shoulder, wrist]
    answer: D
    topic: body
  - id: body-22
    prompt: Which bony structure protects the brain?
    choices: [skull, pelvis, sternum, kneecap]
    answer: A
    topic: body
  - id: body-23
    prompt: Which organs filter the blood to make urine?
    choices: [sinuses, lungs, tonsils, kidneys]
    answer: D
    topic: body
  - id: body-24
    prompt: Which liquid comes out of your skin to cool you down?
    choices: [sweat, saliva, mucus, bile]
    answer: A
    topic: body
  - id: body-25
    prompt: Which curved bones form a cage around the chest?
    choices: [femurs, ribs, molars, knuckles]
    answer: B
    topic: body
  - id: body-26
    prompt: What is another name for the backbone?
    choices: [jaw, shin, pelvis, spine]
    answer: D
    topic: body
  - id: body-27
    prompt: Which joint lets the arm bend in the middle?
    choices: [ankle, elbow, hip, knuckle]
    answer: B
    topic: body
  - id: body-28
    prompt: What is the black opening at the center of the eye called?
    choices: [lash, retina, eyelid, pupil]
    answer: D
    topic: body
  - id: body-29
    prompt: What is the proper name for the belly button?
    choices: [navel, temple, nape, nostril]
    answer: A
    topic: body
  - id: body-30
    prompt: Which tissues contract to move your bones?
    choices: [ligaments, muscles, veins, glands]
    answer: B
    topic: body
  - id: body-31
    prompt: What is the underside of the foot called?
    choices: [sole, thigh, calf, palm]
    answer: A
    topic: body
  - id: body-32
    prompt: Which organ stores urine?
    choices: [appendix, bladder, spleen, liver]
    answer: B
    topic: body
  - id: body-33
    prompt: What is the watery liquid made in the mouth called?
    choices: [saliva, lymph, plasma, bile]
    answer: A
    topic: body
  - id: body-34
    prompt: In which organ does a baby grow before birth?
    choices: [uterus, stomach, liver, colon]
    answer: A
    topic: body
  - id: body-35
    prompt: Which vessels carry blood away from the heart?
    choices: [bronchi, tendons, veins, arteries]
    answer: D
    topic: body
  - id: body-36
    prompt: What is the colored ring of the eye called?
    choices: [cornea, lens, iris, retina]
    answer: C
    topic: body
  - id: body-37
    prompt: What is a body temperature well above normal called?
    choices: [cramp, bruise, fever, rash]
    answer: C
    topic: body
  - id: body-38
    prompt: Which pink tissue surrounds the base of the teeth?
    choices: [gums, cuticles, tonsils, adenoids]
    answer: A
    topic: body
  - id: body-39
    prompt: Which fibers carry signals between the brain and the rest of the body?
    choices: [ligaments, nerves, arteries, tendons]
    answer: B
    topic: body
  - id: body-40
    prompt: Which dry crust forms over a healing cut?
    choices: [dimple, wart, scab, freckle]
    answer: C
    topic: body
  - id: body-41
    prompt: What is the longest bone in the human body?
    choices: [radius, humerus, femur, tibia]
    answer: C
    topic: body
  - id: body-42
    prompt: Which organ produces insulin?
    choices: [spleen, pancreas, thyroid, bladder]
    answer: B
    topic: body
  - id: body-43
    prompt: How many chambers does the human heart have?
    choices: [three, six, four, two]
    answer: C
    topic: body
  - id: body-44
    prompt: Which tough cords attach muscle to bone?
    choices: [neurons, capillaries, tendons, follicles]
    answer: C
    topic: body
  - id: body-45
    prompt: Which organ produces bile?
    choices: [kidney, heart, lung, liver]
    answer: D
    topic: body
  - id: body-46
    prompt: Which pigment gives skin and hair their color?
    choices: [collagen, melanin, chlorophyll, insulin]
    answer: B
    topic: body
  - id: body-47
    prompt: Which sheet of muscle below the lungs drives breathing?
    choices: [diaphragm, deltoid, triceps, biceps]
    answer: A
    topic: body
  - id: body-48
    prompt: What is the medical name for the voice box?
    choices: [larynx, cochlea, esophagus, sternum]
    answer: A
    topic: body
  - id: body-49
    prompt: Which hard substance forms the outer layer of a tooth?
    choices: [enamel, marrow, cartilage, keratin]
    answer: A
    topic: body
  - id: body-50
    prompt: What is the common name for the clavicle?
    choices: [shinbone, kneecap, collarbone, jawbone]
    answer: C
    topic: body
  - id: geography-01
    prompt: What is the capital of France?
    choices: [Brussels, Lyon, Paris, Madrid]
    answer: C
    topic: geography
  - id: geography-02
    prompt: Which city is the capital of Japan?
    choices: [Beijing, Seoul, Osaka, Tokyo]
    answer: D
    topic: geography
  - id: geography-03
    prompt: In which country are the pyramids of Giza?
    choices: [India, Egypt, Turkey, Morocco]
    answer: B
    topic: geography
  - id: geography-04
    prompt: Which city is home to Big Ben?
    choices: [London, Boston, Dublin, Vienna]
    answer: A
    topic: geography
  - id: geography-05
    prompt: Which country has Rome as its capital?
    choices: [Austria, Spain, Italy, Portugal]
    answer: C
    topic: geography
  - id: geography-06
    prompt: Which country built the Great Wall?
    choices: [Japan, Russia, China, Thailand]
    answer: C
    topic: geography
  - id: geography-07
    prompt: On which continent is Kenya?
    choices: [South America, Asia, Africa, Europe]
    answer: C
    topic: geography
  - id: geography-08
    prompt: In which city does the Statue of Liberty stand in the harbor?
    choices: [San Diego, Los Angeles, New York, Chicago]
    answer: C
    topic: geography
  - id: geography-09
    prompt: In which country is the Sydney Opera House?
    choices: [Australia, England, Ireland, Canada]
    answer: A
    topic: geography
  - id: geography-10
    prompt: What do you call a piece of ground completely surrounded by water?
    choices: [plateau, canyon, island, valley]
    answer: C
    topic: geography
  - id: geography-11
    prompt: Which country is governed from Berlin?
    choices: [Denmark, Switzerland, Germany, Poland]
    answer: C
    topic: geography
  - id: geography-12
    prompt: What is the highest mountain above sea level?
    choices: [Kilimanjaro, Fuji, Mont Blanc, Everest]
    answer: D
    topic: geography
  - id: geography-13
    prompt: In which country is the Taj Mahal?
    choices: [Indonesia, Iran, Nepal, India]
    answer: D
    topic: geography
  - id: geography-14
    prompt: What is the largest ocean?
    choices: [Arctic, Atlantic, Indian, Pacific]
    answer: D
    topic: geography
  - id: geography-15
    prompt: Which country lies along the northern border of the mainland United States?
    choices: [Cuba, Canada, Mexico, Brazil]
    answer: B
    topic: geography
  - id: geography-16
    prompt: What is the capital of Russia?
    choices: [Helsinki, Moscow, Warsaw, Prague]
    answer: B
    topic: geography
  - id: geography-17
    prompt: Athens is the capital of which country?
    choices: [Greece, Hungary, Croatia, Bulgaria]
    answer: A
    topic: geography
  - id: geography-18
    prompt: Which compass direction is at the top of most maps?
    choices: [south, west, north, east]
    answer: C
    topic: geography
  - id: geography-19
    prompt: In which country is Barcelona, home of the Sagrada Familia?
    choices: [Belgium, Spain, France, Italy]
    answer: B
    topic: geography
  - id: geography-20
    prompt: What is the largest hot desert?
    choices: [Mojave, Thar, Sahara, Kalahari]
    answer: C
    topic: geography
  - id: geography-21
    prompt: Which river flows through Cairo?
    choices: [Congo, Nile, Tigris, Danube]
    answer: B
    topic: geography
  - id: geography-22
    prompt: Which imaginary line divides the Earth into northern and southern halves?
    choices: [prime meridian, equator, Arctic Circle, date line]
    answer: B
    topic: geography
  - id: geography-23
    prompt: Which Italian city is famous for canals and gondolas?
    choices: [Venice, Turin, Florence, Naples]
    answer: A
    topic: geography
  - id: geography-24
    prompt: On which continent is the South Pole?
    choices: [Antarctica, Australia, Africa, Asia]
    answer: A
    topic: geography
  - id: geography-25
    prompt: What is the main language of Brazil?
    choices: [French, Portuguese, Spanish, Italian]
    answer: B
    topic: geography
  - id: geography-26
    prompt: Which continent has the most people?
    choices: [Asia, Africa, Europe, North America]
    answer: A
    topic: geography
  - id: geography-27
    prompt: Which ocean lies between Europe and North America?
    choices: [Atlantic, Indian, Pacific, Southern]
    answer: A
    topic: geography
  - id: geography-28
    prompt: Which mountain range covers much of Switzerland?
    choices: [Urals, Rockies, Alps, Pyrenees]
    answer: C
    topic: geography
  - id: geography-29
    prompt: What is the largest rainforest in the world?
    choices: [Congo, Amazon, Daintree, Tongass]
    answer: B
    topic: geography
  - id: geography-30
    prompt: In which country is Amsterdam?
    choices: [Netherlands, Denmark, Belgium, Luxembourg]
    answer: A
    topic: geography
  - id: geography-31
    prompt: Which country has the largest area?
    choices: [China, Canada, Brazil, Russia]
    answer: D
    topic: geography
  - id: geography-32
    prompt: In which country is Machu Picchu?
    choices: [Mexico, Chile, Peru, Colombia]
    answer: C
    topic: geography
  - id: geography-33
    prompt: Which city is the capital of Thailand?
    choices: [Jakarta, Bangkok, Hanoi, Manila]
    answer: B
    topic: geography
  - id: geography-34
    prompt: Which sea separates southern Europe from northern Africa?
    choices: [Mediterranean, Baltic, Caribbean, Caspian]
    answer: A
    topic: geography
  - id: geography-35
    prompt: Honolulu is the capital of which US state?
    choices: [Hawaii, Nevada, Florida, Alaska]
    answer: A
    topic: geography
  - id: geography-36
    prompt: Which country has Stockholm as its capital?
    choices: [Finland, Sweden, Norway, Iceland]
    answer: B
    topic: geography
  - id: geography-37
    prompt: What is a book of maps called?
    choices: [atlas, almanac, diary, thesaurus]
    answer: A
    topic: geography
  - id: geography-38
    prompt: What is the capital of Argentina?
    choices: [Buenos Aires, Santiago, Montevideo, Lima]
    answer: A
    topic: geography
  - id: geography-39
    prompt: Which city is famous for the Golden Gate Bridge?
    choices: [Seattle, San Francisco, New Orleans, Philadelphia]
    answer: B
    topic: geography
  - id: geography-40
    prompt: Which mountain range runs down the west side of South America?
    choices: [Alps, Appalachians, Himalayas, Andes]
    answer: D
    topic: geography
  - id: geography-41
    prompt: What is the capital of Australia?
    choices: [Canberra, Perth, Sydney, Melbourne]
    answer: A
    topic: geography
  - id: geography-42
    prompt: Which river flows through both Vienna and Budapest?
    choices: [Seine, Rhine, Danube, Volga]
    answer: C
    topic: geography
  - id: geography-43
    prompt: Which canal links Port Said with the Red Sea?
    choices: [Kiel, Erie, Panama, Suez]
    answer: D
    topic: geography
  - id: geography-44
    prompt: What is the smallest country in the world?
    choices: [Malta, San Marino, Monaco, Vatican City]
    answer: D
    topic: geography
  - id: geography-45
    prompt: Which city is the capital of Turkey?
    choices: [Antalya, Istanbul, Izmir, Ankara]
    answer: D
    topic: geography
  - id: geography-46
    prompt: What is the deepest lake in the world?
    choices: [Victoria, Superior, Titicaca, Baikal]
    answer: D
    topic: geography
  - id: geography-47
    prompt: In which country is Mount Kilimanjaro?
    choices: [Nigeria, Tanzania, Uganda, Ethiopia]
    answer: B
    topic: geography
  - id: geography-48
    prompt: Which strait separates Spain from Morocco?
    choices: [Malacca, Bering, Hormuz, Gibraltar]
    answer: D
    topic: geography
  - id: geography-49
    prompt: In which country is the temple of Angkor Wat?
    choices: [Vietnam, Laos, Malaysia, Cambodia]
    answer: D
    topic: geography
  - id: geography-50
    prompt: What is the fan of sediment at a river's mouth called?
    choices: [gorge, delta, fjord, ridge]
    answer: B
    topic: geography
  - id: nature-and-weather-01
    prompt: What color is a clear daytime sky?
    choices: [green, blue, purple, brown]
    answer: B
    topic: nature-and-weather
  - id: nature-and-weather-02
    prompt: What falls from the sky in soft white flakes?
    choices: [rain, snow, dew, hail]
    answer: B
    topic: nature-and-weather
  - id: nature-and-weather-03
    prompt: Which season is the coldest?
    choices: [autumn, winter, summer, spring]
    answer: B
    topic: nature-and-weather
  - id: nature-and-weather-04
    prompt: What color is healthy grass?
    choices: [red, orange, green, gray]
    answer: C
    topic: nature-and-weather
  - id: nature-and-weather-05
    prompt: Which loud sound follows lightning?
    choices: [hissing, ticking, buzzing, thunder]
    answer: D
    topic: nature-and-weather
  - id: nature-and-weather-06
    prompt: Which colorful arc appears when the sun shines through falling drops?
    choices: [shadow, comet, rainbow, tornado]
    answer: C
    topic: nature-and-weather
  - id: nature-and-weather-07
    prompt: What gives the Earth its daylight?
    choices: [the sea, the sun, the clouds, the moon]
    answer: B
    topic: nature-and-weather
  - id: nature-and-weather-08
    prompt: What do we call moving air outdoors?
    choices: [shade, wind, frost, mud]
    answer: B
    topic: nature-and-weather
  - id: nature-and-weather-09
    prompt: Which part of a plant takes up water from the soil?
    choices: [thorns, buds, petals, roots]
    answer: D
    topic: nature-and-weather
  - id: nature-and-weather-10
    prompt: Which prickly plant stores water in the desert?
    choices: [moss, tulip, cactus, fern]
    answer: C
    topic: nature-and-weather
  - id: nature-and-weather-11
    prompt: Which landform erupts with lava?
    choices: [dune, delta, canyon, volcano]
    answer: D
    topic: nature-and-weather
  - id: nature-and-weather-12
    prompt: What is a large area densely covered with trees called?
    choices: [meadow, beach, desert, forest]
    answer: D
    topic: nature-and-weather
  - id: nature-and-weather-13
    prompt: Which tiny grains cover most beaches?
    choices: [sand, clay, ash, coal]
    answer: A
    topic: nature-and-weather
  - id: nature-and-weather-14
    prompt: What twinkles far away in the night sky?
    choices: [stars, bats, leaves, clouds]
    answer: A
    topic: nature-and-weather
  - id: nature-and-weather-15
    prompt: Which white fluffy things drift across the sky?
    choices: [puddles, pebbles, clouds, waves]
    answer: C
    topic: nature-and-weather
  - id: nature-and-weather-16
    prompt: Which thorny flower is a symbol of love?
    choices: [rose, lily, daisy, tulip]
    answer: A
    topic: nature-and-weather
  - id: nature-and-weather-17
    prompt: What does a gardener sow to grow new plants?
    choices: [ashes, shells, seeds, stones]
    answer: C
    topic: nature-and-weather
  - id: nature-and-weather-18
    prompt: Which season comes between summer and winter as leaves turn brown?
    choices: [autumn, midsummer, monsoon, spring]
    answer: A
    topic: nature-and-weather
  - id: nature-and-weather-19
    prompt: In which direction does the sun rise?
    choices: [west, south, north, east]
    answer: D
    topic: nature-and-weather
  - id: nature-and-weather-20
    prompt: What does seawater taste like?
    choices: [salty, sour, sweet, spicy]
    answer: A
    topic: nature-and-weather
  - id: nature-and-weather-21
    prompt: Which tree grows from an acorn?
    choices: [pine, elm, birch, oak]
    answer: D
    topic: nature-and-weather
  - id: nature-and-weather-22
    prompt: What is the rough outer covering of a tree trunk called?
    choices: [pulp, bark, pollen, sap]
    answer: B
    topic: nature-and-weather
  - id: nature-and-weather-23
    prompt: What is a long period with too little rain called?
    choices: [drought, flood, blizzard, monsoon]
    answer: A
    topic: nature-and-weather
  - id: nature-and-weather-24
    prompt: Which spinning funnel of air reaches from a storm cloud to the ground?
    choices: [tornado, avalanche, tsunami, landslide]
    answer: A
    topic: nature-and-weather
  - id: nature-and-weather-25
    prompt: What do we call thick cloud at ground level that makes it hard to see?
    choices: [sleet, frost, fog, hail]
    answer: C
    topic: nature-and-weather
  - id: nature-and-weather-26
    prompt: What is a sudden shaking of the ground called?
    choices: [heat wave, hurricane, earthquake, eclipse]
    answer: C
    topic: nature-and-weather
  - id: nature-and-weather-27
    prompt: What are the balls of ice that fall in thunderstorms called?
    choices: [hail, mist, dew, smog]
    answer: A
    topic: nature-and-weather
  - id: nature-and-weather-28
    prompt: What is a huge, slowly moving river of ice called?
    choices: [geyser, lagoon, glacier, canyon]
    answer: C
    topic: nature-and-weather
  - id: nature-and-weather-29
    prompt: Which drops of water form on grass during a cool, clear night?
    choices: [sleet, nectar, sap, dew]
    answer: D
    topic: nature-and-weather
  - id: nature-and-weather-30
    prompt: What is a mass of snow rushing down a mountain called?
    choices: [cyclone, avalanche, geyser, eruption]
    answer: B
    topic: nature-and-weather
  - id: nature-and-weather-31
    prompt: What is the regular rise and fall of the sea caused by the moon called?
    choices: [breeze, ripple, current, tide]
    answer: D
    topic: nature-and-weather
  - id: nature-and-weather-32
    prompt: Which yellow dust do bees carry between flowers?
    choices: [chalk, sulfur, sawdust, pollen]
    answer: D
    topic: nature-and-weather
  - id: nature-and-weather-33
    prompt: What is a fertile spot with water in a desert called?
    choices: [dune, crater, oasis, mirage]
    answer: C
    topic: nature-and-weather
  - id: nature-and-weather-34
    prompt: Which tree has needles and cones?
    choices: [pine, willow, maple, beech]
    answer: A
    topic: nature-and-weather
  - id: nature-and-weather-35
    prompt: What do you call a place where a river drops over a cliff?
    choices: [marsh, estuary, waterfall, lagoon]
    answer: C
    topic: nature-and-weather
  - id: nature-and-weather-36
    prompt: Which giant wave can follow an undersea quake?
    choices: [monsoon, tornado, tsunami, typhoon]
    answer: C
    topic: nature-and-weather
  - id: nature-and-weather-37
    prompt: On which kind of tree do coconuts grow?
    choices: [ash, poplar, fir, palm]
    answer: D
    topic: nature-and-weather
  - id: nature-and-weather-38
    prompt: What is a severe snowstorm with strong winds called?
    choices: [mirage, drizzle, monsoon, blizzard]
    answer: D
    topic: nature-and-weather
  - id: nature-and-weather-39
    prompt: What can you count in a tree stump to tell its age?
    choices: [splinters, rings, roots, knots]
    answer: B
    topic: nature-and-weather
  - id: nature-and-weather-40
    prompt: What is the calm center of a hurricane called?
    choices: [eye, wall, tail, front]
    answer: A
    topic: nature-and-weather
  - id: nature-and-weather-41
    prompt: Which instrument measures air pressure?
    choices: [odometer, hygrometer, barometer, thermometer]
    answer: C
    topic: nature-and-weather
  - id: nature-and-weather-42
    prompt: Which thin, wispy clouds form high in the sky?
    choices: [stratus, cirrus, cumulus, nimbostratus]
    answer: B
    topic: nature-and-weather
  - id: nature-and-weather-43
    prompt: What is molten rock called while it is still underground?
    choices: [magma, granite, basalt, pumice]
    answer: A
    topic: nature-and-weather
  - id: nature-and-weather-44
    prompt: Which hot spring shoots water into the air at intervals?
    choices: [aquifer, geyser, sinkhole, lagoon]
    answer: B
    topic: nature-and-weather
  - id: nature-and-weather-45
    prompt: Which mineral formation hangs from the ceiling of a cave?
    choices: [stalagmite, boulder, moraine, stalactite]
    answer: D
    topic: nature-and-weather
  - id: nature-and-weather-46
    prompt: What is the cold, treeless plain of the Arctic called?
    choices: [prairie, taiga, tundra, savanna]
    answer: C
    topic: nature-and-weather
  - id: nature-and-weather-47
    prompt: What is another name for the northern lights?
    choices: [Milky Way, solar corona, North Star, aurora borealis]
    answer: D
    topic: nature-and-weather
  - id: nature-and-weather-48
    prompt: Which word describes trees that lose all their leaves each year?
    choices: [deciduous, evergreen, aquatic, tropical]
    answer: A
    topic: nature-and-weather
  - id: nature-and-weather-49
    prompt: What is a smaller river that flows into a larger one called?
    choices: [peninsula, tributary, estuary, watershed]
    answer: B
    topic: nature-and-weather
  - id: nature-and-weather-50
    prompt: What does an anemometer measure?
    choices: [cloud height, wind speed, air humidity, rainfall]
    answer: B
    topic: nature-and-weather
  - id: science-01
    prompt: Which planet do we live on?
    choices: [Mars, Earth, Venus, Saturn]
    answer: B
    topic: science
  - id: science-02
    prompt: What does water become when it freezes?
    choices: [steam, ice, salt, smoke]
    answer: B
    topic: science
  - id: science-03
    prompt: Which force pulls a dropped ball to the ground?
    choices: [gravity, friction, magnetism, buoyancy]
    answer: A
    topic: science
  - id: science-04
    prompt: Which gas do people need to breathe to stay alive?
    choices: [helium, neon, oxygen, methane]
    answer: C
    topic: science
  - id: science-05
    prompt: Which planet is called the Red Planet?
    choices: [Uranus, Mercury, Mars, Neptune]
    answer: C
    topic: science
  - id: science-06
    prompt: What is the everyday name for H2O?
    choices: [salt, sugar, vinegar, water]
    answer: D
    topic: science
  - id: science-07
    prompt: Which instrument measures temperature?
    choices: [stopwatch, compass, barometer, thermometer]
    answer: D
    topic: science
  - id: science-08
    prompt: Which instrument do astronomers use to look at distant galaxies?
    choices: [telescope, stethoscope, microscope, periscope]
    answer: A
    topic: science
  - id: science-09
    prompt: Which natural object orbits the Earth?
    choices: [Polaris, Jupiter, the moon, the sun]
    answer: C
    topic: science
  - id: science-10
    prompt: Which material is attracted by a magnet?
    choices: [wood, iron, glass, rubber]
    answer: B
    topic: science
  - id: science-11
    prompt: What rises from a boiling kettle?
    choices: [dust, soot, foam, steam]
    answer: D
    topic: science
  - id: science-12
    prompt: Which vehicle launches satellites into space?
    choices: [submarine, helicopter, rocket, glider]
    answer: C
    topic: science
  - id: science-13
    prompt: What is the study of living things called?
    choices: [geology, economics, biology, astronomy]
    answer: C
    topic: science
  - id: science-14
    prompt: What kind of object is the sun?
    choices: [asteroid, comet, planet, star]
    answer: D
    topic: science
  - id: science-15
    prompt: Which planet is famous for its wide, bright rings?
    choices: [Mars, Venus, Saturn, Mercury]
    answer: C
    topic: science
  - id: science-16
    prompt: Which instrument lets you see bacteria?
    choices: [sextant, microscope, telescope, periscope]
    answer: B
    topic: science
  - id: science-17
    prompt: Which color do you get by mixing red and white paint?
    choices: [black, pink, green, blue]
    answer: B
    topic: science
  - id: science-18
    prompt: What stores the electricity that runs a mobile phone?
    choices: [screen, battery, antenna, speaker]
    answer: B
    topic: science
  - id: science-19
    prompt: Which extinct reptiles included Tyrannosaurus and Triceratops?
    choices: [turtles, lizards, snakes, dinosaurs]
    answer: D
    topic: science
  - id: science-20
    prompt: Which instrument has a needle that points north?
    choices: [scale, compass, protractor, sundial]
    answer: B
    topic: science
  - id: science-21
    prompt: What is the largest planet in the solar system?
    choices: [Jupiter, Uranus, Earth, Neptune]
    answer: A
    topic: science
  - id: science-22
    prompt: At how many degrees Celsius does water boil at sea level?
    choices: ["212", "80", "50", "100"]
    answer: D
    topic: science
  - id: science-23
    prompt: Which gas makes party balloons float?
    choices: [argon, helium, nitrogen, oxygen]
    answer: B
    topic: science
  - id: science-24
    prompt: Which process lets plants make food from sunlight?
    choices: [fermentation, decomposition, respiration, photosynthesis]
    answer: D
    topic: science
  - id: science-25
    prompt: What is the hardest natural gemstone?
    choices: [diamond, ruby, opal, emerald]
    answer: A
    topic: science
  - id: science-26
    prompt: Which planet is closest to the sun?
    choices: [Neptune, Venus, Mars, Mercury]
    answer: D
    topic: science
  - id: science-27
    prompt: Which molecule carries genetic information in human cells?
    choices: [DNA, glucose, starch, ATP]
    answer: A
    topic: science
  - id: science-28
    prompt: Who developed the theory of relativity?
    choices: [Louis Pasteur, Albert Einstein, Isaac Newton, Charles Darwin]
    answer: B
    topic: science
  - id: science-29
    prompt: What are the remains of ancient life preserved in rock called?
    choices: [crystals, meteors, fossils, geodes]
    answer: C
    topic: science
  - id: science-30
    prompt: What is the name of our galaxy?
    choices: [Milky Way, Andromeda, Big Dipper, Orion]
    answer: A
    topic: science
  - id: science-31
    prompt: Which gas do plants take from the air to make sugar?
    choices: [nitrogen, hydrogen, methane, carbon dioxide]
    answer: D
    topic: science
  - id: science-32
    prompt: What is the change from liquid to gas called?
    choices: [evaporation, condensation, freezing, melting]
    answer: A
    topic: science
  - id: science-33
    prompt: Which reddish metal is widely used in electrical wiring?
    choices: [tin, zinc, copper, lead]
    answer: C
    topic: science
  - id: science-34
    prompt: What is the center of an atom called?
    choices: [molecule, orbit, nucleus, electron]
    answer: C
    topic: science
  - id: science-35
    prompt: What is a sound that bounces back to you called?
    choices: [echo, chord, pitch, tone]
    answer: A
    topic: science
  - id: science-36
    prompt: Which force slows two surfaces rubbing together?
    choices: [friction, gravity, thrust, lift]
    answer: A
    topic: science
  - id: science-37
    prompt: What is the smallest unit of life?
    choices: [organ, atom, tissue, cell]
    answer: D
    topic: science
  - id: science-38
    prompt: What is it called when the moon blocks the sun?
    choices: [solstice, orbit, equinox, eclipse]
    answer: D
    topic: science
  - id: science-39
    prompt: Which scientist wrote On the Origin of Species?
    choices: [Faraday, Darwin, Galileo, Mendel]
    answer: B
    topic: science
  - id: science-40
    prompt: Which element has the chemical symbol Au?
    choices: [gold, silver, argon, aluminum]
    answer: A
    topic: science
  - id: science-41
    prompt: Which gas makes up most of the air?
    choices: [nitrogen, oxygen, hydrogen, carbon dioxide]
    answer: A
    topic: science
  - id: science-42
    prompt: Which metal is liquid at room temperature?
    choices: [nickel, lead, magnesium, mercury]
    answer: D
    topic: science
  - id: science-43
    prompt: Which particle has a negative electric charge?
    choices: [photon, neutron, electron, proton]
    answer: C
    topic: science
  - id: science-44
    prompt: What is the unit of electrical resistance?
    choices: [volt, ampere, ohm, watt]
    answer: C
    topic: science
  - id: science-45
    prompt: What is the lightest chemical element?
    choices: [carbon, hydrogen, lithium, helium]
    answer: B
    topic: science
  - id: science-46
    prompt: What is the chemical name of table salt?
    choices: [silver nitrate, sodium chloride, calcium carbonate, copper sulfate]
    answer: B
    topic: science
  - id: science-47
    prompt: What is the bending of light as it enters water called?
    choices: [absorption, reflection, refraction, radiation]
    answer: C
    topic: science
  - id: science-48
    prompt: Which alloy is made of copper and zinc?
    choices: [solder, brass, steel, pewter]
    answer: B
    topic: science
  - id: science-49
    prompt: What is the pH of a neutral solution at room temperature?
    choices: [seven, ten, zero, fourteen]
    answer: A
    topic: science
  - id: science-50
    prompt: What is the energy of a moving object called?
    choices: [kinetic, chemical, potential, nuclear]
    answer: A
    topic: science
  - id: jobs-and-places-01
    prompt: Who flies an airplane?
    choices: [tailor, farmer, sailor, pilot]
    answer: D
    topic: jobs-and-places
  - id: jobs-and-places-02
    prompt: Who gives lessons to children in a classroom?
    choices: [plumber, driver, teacher, butcher]
    answer: C
    topic: jobs-and-places
  - id: jobs-and-places-03
    prompt: Where do you go to borrow books?
    choices: [bakery, pharmacy, library, garage]
    answer: C
    topic: jobs-and-places
  - id: jobs-and-places-04
    prompt: Who fills cavities in teeth?
    choices: [barber, dentist, lawyer, optician]
    answer: B
    topic: jobs-and-places
  - id: jobs-and-places-05
    prompt: Who cooks the meals in a restaurant?
    choices: [porter, chef, janitor, cashier]
    answer: B
    topic: jobs-and-places
  - id: jobs-and-places-06
    prompt: Where does an ambulance take badly injured people?
    choices: [museum, hospital, stadium, hotel]
    answer: B
    topic: jobs-and-places
  - id: jobs-and-places-07
    prompt: Who grows crops and raises livestock?
    choices: [farmer, banker, miner, painter]
    answer: A
    topic: jobs-and-places
  - id: jobs-and-places-08
    prompt: Where do passengers go to catch a plane?
    choices: [bus stop, subway, harbor, airport]
    answer: D
    topic: jobs-and-places
  - id: jobs-and-places-09
    prompt: Who arrests criminals?
    choices: [tour guide, bus driver, police officer, bank teller]
    answer: C
    topic: jobs-and-places
  - id: jobs-and-places-10
    prompt: Where can city visitors see tigers and monkeys in enclosures?
    choices: [gym, mall, bank, zoo]
    answer: D
    topic: jobs-and-places
  - id: jobs-and-places-11
    prompt: Where do people deposit money and apply for loans?
    choices: [bank, theater, clinic, park]
    answer: A
    topic: jobs-and-places
  - id: jobs-and-places-12
    prompt: Who brings food to your table in a restaurant?
    choices: [mechanic, waiter, gardener, librarian]
    answer: B
    topic: jobs-and-places
  - id: jobs-and-places-13
    prompt: Who travels into space for a living?
    choices: [astronaut, accountant, astrologer, architect]
    answer: A
    topic: jobs-and-places
  - id: jobs-and-places-14
    prompt: Where do people buy tickets to watch new films?
    choices: [laundry, factory, cemetery, cinema]
    answer: D
    topic: jobs-and-places
  - id: jobs-and-places-15
    prompt: Which shop makes and sells fresh bread?
    choices: [florist, pharmacy, bakery, bookshop]
    answer: C
    topic: jobs-and-places
  - id: jobs-and-places-16
    prompt: Who examines sick people and prescribes medicine?
    choices: [doctor, judge, reporter, carpenter]
    answer: A
    topic: jobs-and-places
  - id: jobs-and-places-17
    prompt: Where do travelers pay for a room for the night?
    choices: [school, hotel, warehouse, office]
    answer: B
    topic: jobs-and-places
  - id: jobs-and-places-18
    prompt: Who plays a character in a play or film?
    choices: [usher, critic, editor, actor]
    answer: D
    topic: jobs-and-places
  - id: jobs-and-places-19
    prompt: Where are convicted criminals locked up?
    choices: [market, palace, college, prison]
    answer: D
    topic: jobs-and-places
  - id: jobs-and-places-20
    prompt: Where do people go to lift weights and run on treadmills?
    choices: [chapel, gallery, gym, cafe]
    answer: C
    topic: jobs-and-places
  - id: jobs-and-places-21
    prompt: Who repairs leaking pipes?
    choices: [roofer, locksmith, electrician, plumber]
    answer: D
    topic: jobs-and-places
  - id: jobs-and-places-22
    prompt: Who treats sick pets?
    choices: [veterinarian, optician, botanist, librarian]
    answer: A
    topic: jobs-and-places
  - id: jobs-and-places-23
    prompt: Who fixes car engines?
    choices: [chauffeur, surgeon, jeweler, mechanic]
    answer: D
    topic: jobs-and-places
  - id: jobs-and-places-24
    prompt: Who designs buildings?
    choices: [architect, athlete, chemist, auditor]
    answer: A
    topic: jobs-and-places
  - id: jobs-and-places-25
    prompt: Who makes furniture and door frames from wood?
    choices: [mason, welder, carpenter, potter]
    answer: C
    topic: jobs-and-places
  - id: jobs-and-places-26
    prompt: Who cuts and sells meat?
    choices: [cobbler, baker, butcher, barber]
    answer: C
    topic: jobs-and-places
  - id: jobs-and-places-27
    prompt: Who presides over a trial in court?
    choices: [mayor, defendant, judge, witness]
    answer: C
    topic: jobs-and-places
  - id: jobs-and-places-28
    prompt: Where are ancient objects put on display for the public?
    choices: [museum, nursery, refinery, stable]
    answer: A
    topic: jobs-and-places
  - id: jobs-and-places-29
    prompt: Who watches over swimmers at a pool?
    choices: [bodyguard, lifeguard, goalkeeper, receptionist]
    answer: B
    topic: jobs-and-places
  - id: jobs-and-places-30
    prompt: Who makes and alters suits?
    choices: [grocer, glazier, tailor, miller]
    answer: C
    topic: jobs-and-places
  - id: jobs-and-places-31
    prompt: Where do scientists carry out experiments with test tubes?
    choices: [gallery, cafeteria, dormitory, laboratory]
    answer: D
    topic: jobs-and-places
  - id: jobs-and-places-32
    prompt: Which tower warns ships away from rocks at night?
    choices: [steeple, windmill, lighthouse, silo]
    answer: C
    topic: jobs-and-places
  - id: jobs-and-places-33
    prompt: Who enforces the rules during a soccer match?
    choices: [striker, referee, commentator, coach]
    answer: B
    topic: jobs-and-places
  - id: jobs-and-places-34
    prompt: Who leads an orchestra with a baton?
    choices: [conductor, drummer, composer, soloist]
    answer: A
    topic: jobs-and-places
  - id: jobs-and-places-35
    prompt: Where do you take a prescription to get medicine?
    choices: [post office, laundromat, pharmacy, hardware store]
    answer: C
    topic: jobs-and-places
  - id: jobs-and-places-36
    prompt: Who arranges and sells bouquets?
    choices: [typist, florist, chemist, stylist]
    answer: B
    topic: jobs-and-places
  - id: jobs-and-places-37
    prompt: In which building do Muslims gather for Friday prayers?
    choices: [mosque, synagogue, pagoda, cathedral]
    answer: A
    topic: jobs-and-places
  - id: jobs-and-places-38
    prompt: Who writes news stories for a living?
    choices: [paramedic, journalist, therapist, surveyor]
    answer: B
    topic: jobs-and-places
  - id: jobs-and-places-39
    prompt: Where are fruit trees grown in rows?
    choices: [pasture, paddock, orchard, swamp]
    answer: C
    topic: jobs-and-places
  - id: jobs-and-places-40
    prompt: Who carves statues from stone?
    choices: [printer, sculptor, weaver, poet]
    answer: B
    topic: jobs-and-places
  - id: jobs-and-places-41
    prompt: Who draws maps for a living?
    choices: [pharmacist, astronomer, biographer, cartographer]
    answer: D
    topic: jobs-and-places
  - id: jobs-and-places-42
    prompt: Who mends shoes?
    choices: [cobbler, draper, cooper, thatcher]
    answer: A
    topic: jobs-and-places
  - id: jobs-and-places-43
    prompt: Where are coins manufactured?
    choices: [mint, mill, vault, brewery]
    answer: A
    topic: jobs-and-places
  - id: jobs-and-places-44
    prompt: Where are beehives kept?
    choices: [aviary, apiary, arboretum, aquarium]
    answer: B
    topic: jobs-and-places
  - id: jobs-and-places-45
    prompt: Which restaurant worker is the expert on wine?
    choices: [concierge, valet, sommelier, barista]
    answer: C
    topic: jobs-and-places
  - id: jobs-and-places-46
    prompt: Where is stone cut out of the ground?
    choices: [quarry, granary, foundry, wharf]
    answer: A
    topic: jobs-and-places
  - id: jobs-and-places-47
    prompt: Which doctor specializes in skin conditions?
    choices: [neurologist, ophthalmologist, cardiologist, dermatologist]
    answer: D
    topic: jobs-and-places
  - id: jobs-and-places-48
    prompt: Who fits shoes on horses?
    choices: [shepherd, jockey, saddler, farrier]
    answer: D
    topic: jobs-and-places
  - id: jobs-and-places-49
    prompt: In which building are aircraft stored?
    choices: [barracks, kennel, boathouse, hangar]
    answer: D
    topic: jobs-and-places
  - id: jobs-and-places-50
    prompt: Where are animal hides turned into leather?
    choices: [cannery, tannery, hatchery, distillery]
    answer: B
    topic: jobs-and-places
  - id: categories-01
    prompt: What kind of food is a peach?
    choices: [fruit, meat, grain, nut]
    answer: A
    topic: categories
  - id: categories-02
    prompt: What kind of animal is a sparrow?
    choices: [reptile, bird, insect, fish]
    answer: B
    topic: categories
  - id: categories-03
    prompt: Red, yellow and purple are examples of what?
    choices: [sounds, shapes, colors, numbers]
    answer: C
    topic: categories
  - id: categories-04
    prompt: What kind of creature is a trout?
    choices: [worm, mammal, fish, bird]
    answer: C
    topic: categories
  - id: categories-05
    prompt: Chairs, tables and sofas are all types of what?
    choices: [clothing, jewelry, furniture, cutlery]
    answer: C
    topic: categories
  - id: categories-06
    prompt: Shirts, trousers and coats are all kinds of what?
    choices: [luggage, bedding, cutlery, clothing]
    answer: D
    topic: categories
  - id: categories-07
    prompt: Cars, trucks and buses are all examples of what?
    choices: [vehicles, weapons, appliances, buildings]
    answer: A
    topic: categories
  - id: categories-08
    prompt: What are tennis, basketball and hockey?
    choices: [dances, crafts, languages, sports]
    answer: D
    topic: categories
  - id: categories-09
    prompt: What kind of plant is a daffodil?
    choices: [flower, vine, tree, cactus]
    answer: A
    topic: categories
  - id: categories-10
    prompt: What are circles, squares and triangles?
    choices: [colors, shapes, letters, textures]
    answer: B
    topic: categories
  - id: categories-11
    prompt: Broccoli, spinach and cauliflower belong to which food group?
    choices: [dairy, grains, fruits, vegetables]
    answer: D
    topic: categories
  - id: categories-12
    prompt: What are Swahili, Arabic and Hindi?
    choices: [religions, languages, countries, currencies]
    answer: B
    topic: categories
  - id: categories-13
    prompt: What kind of thing is a violin?
    choices: [musical instrument, medical device, kitchen utensil, garden tool]
    answer: A
    topic: categories
  - id: categories-14
    prompt: Juice, lemonade and cola are all what?
    choices: [sauces, drinks, spices, soups]
    answer: B
    topic: categories
  - id: categories-15
    prompt: What are birch, elm and sycamore?
    choices: [herbs, trees, rocks, birds]
    answer: B
    topic: categories
  - id: categories-16
    prompt: Joy, anger and fear are examples of what?
    choices: [diseases, senses, skills, emotions]
    answer: D
    topic: categories
  - id: categories-17
    prompt: What is a poodle a breed of?
    choices: [sheep, horse, cat, dog]
    answer: D
    topic: categories
  - id: categories-18
    prompt: Dolls, kites and teddy bears are all what?
    choices: [pets, snacks, toys, tools]
    answer: C
    topic: categories
  - id: categories-19
    prompt: What are aunts, uncles and cousins?
    choices: [strangers, colleagues, relatives, neighbors]
    answer: C
    topic: categories
  - id: categories-20
    prompt: Silver, tin and platinum are all what?
    choices: [gases, fabrics, plastics, metals]
    answer: D
    topic: categories
  - id: categories-21
    prompt: Which class of animals does the crocodile belong to?
    choices: [fish, amphibians, mammals, reptiles]
    answer: D
    topic: categories
  - id: categories-22
    prompt: What are cheddar, brie and gouda?
    choices: [cheeses, breads, sausages, wines]
    answer: A
    topic: categories
  - id: categories-23
    prompt: Sandals, boots and slippers are types of what?
    choices: [cookware, headwear, footwear, underwear]
    answer: C
    topic: categories
  - id: categories-24
    prompt: What are the euro, the yen and the peso?
    choices: [languages, currencies, dances, rivers]
    answer: B
    topic: categories
  - id: categories-25
    prompt: What are the waltz, the tango and the foxtrot?
    choices: [hairstyles, dances, poems, games]
    answer: B
    topic: categories
  - id: categories-26
    prompt: Necklaces, bracelets and earrings are kinds of what?
    choices: [pottery, stationery, jewelry, hardware]
    answer: C
    topic: categories
  - id: categories-27
    prompt: What are parsley, thyme and oregano?
    choices: [nuts, cereals, herbs, berries]
    answer: C
    topic: categories
  - id: categories-28
    prompt: Which class of animals do dolphins belong to?
    choices: [amphibians, fish, reptiles, mammals]
    answer: D
    topic: categories
  - id: categories-29
    prompt: What are Buddhism, Islam and Christianity?
    choices: [dialects, sciences, religions, nations]
    answer: C
    topic: categories
  - id: categories-30
    prompt: Denim, velvet and satin are types of what?
    choices: [stone, paper, fabric, timber]
    answer: C
    topic: categories
  - id: categories-31
    prompt: What kind of craft is a canoe?
    choices: [boat, balloon, sled, airplane]
    answer: A
    topic: categories
  - id: categories-32
    prompt: What are sapphires, topazes and amethysts?
    choices: [flowers, spices, seashells, gemstones]
    answer: D
    topic: categories
  - id: categories-33
    prompt: Measles, malaria and cholera are all what?
    choices: [organs, medicines, diseases, vitamins]
    answer: C
    topic: categories
  - id: categories-34
    prompt: What are chess, checkers and backgammon?
    choices: [fairy tales, water sports, folk dances, board games]
    answer: D
    topic: categories
  - id: categories-35
    prompt: Jazz, reggae and blues are styles of what?
    choices: [painting, music, architecture, cooking]
    answer: B
    topic: categories
  - id: categories-36
    prompt: What kind of animal is a cobra?
    choices: [lizard, toad, spider, snake]
    answer: D
    topic: categories
  - id: categories-37
    prompt: Knives, forks and spoons are together known as what?
    choices: [cutlery, upholstery, crockery, linen]
    answer: A
    topic: categories
  - id: categories-38
    prompt: What are a beret, a fedora and a sombrero?
    choices: [hats, gloves, coats, shoes]
    answer: A
    topic: categories
  - id: categories-39
    prompt: Which part of speech are the words eat, sing and write?
    choices: [adjectives, pronouns, verbs, prepositions]
    answer: C
    topic: categories
  - id: categories-40
    prompt: Commas, colons and hyphens are examples of what?
    choices: [vowels, punctuation, numerals, prefixes]
    answer: B
    topic: categories
  - id: categories-41
    prompt: Which class of animals does the salamander belong to?
    choices: [amphibians, mammals, mollusks, reptiles]
    answer: A
    topic: categories
  - id: categories-42
    prompt: Which kingdom of life do mushrooms belong to?
    choices: [bacteria, fungi, plants, animals]
    answer: B
    topic: categories
  - id: categories-43
    prompt: Which family of instruments does the clarinet belong to?
    choices: [strings, woodwind, brass, percussion]
    answer: B
    topic: categories
  - id: categories-44
    prompt: What are sonnets, haiku and limericks?
    choices: [poems, operas, novels, essays]
    answer: A
    topic: categories
  - id: categories-45
    prompt: Crabs, lobsters and shrimp belong to which animal group?
    choices: [crustaceans, arachnids, echinoderms, mollusks]
    answer: A
    topic: categories
  - id: categories-46
    prompt: What type of rock is granite?
    choices: [igneous, sedimentary, coral, metamorphic]
    answer: A
    topic: categories
  - id: categories-47
    prompt: Lentils, peas and beans belong to which plant family?
    choices: [gourds, legumes, nightshades, grasses]
    answer: B
    topic: categories
  - id: categories-48
    prompt: Which order of mammals do mice and squirrels belong to?
    choices: [marsupials, carnivores, primates, rodents]
    answer: D
    topic: categories
  - id: categories-49
    prompt: What are Orion, Cassiopeia and Ursa Major?
    choices: [comets, constellations, space stations, planets]
    answer: B
    topic: categories
  - id: categories-50
    prompt: What are the bowline, the clove hitch and the sheet bend?
    choices: [knots, sails, flags, anchors]
    answer: A
    topic: categories
  - id: synonyms-and-opposites-01
    prompt: What is the opposite of hot?
    choices: [bright, cold, dry, warm]
    answer: B
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-02
    prompt: Which word means the same as big?
    choices: [round, thin, large, short]
    answer: C
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-03
    prompt: What is the opposite of up?
    choices: [near, down, over, across]
    answer: B
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-04
    prompt: What is another word for happy?
    choices: [afraid, tired, angry, glad]
    answer: D
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-05
    prompt: Which word is the opposite of fast?
    choices: [early, quick, loud, slow]
    answer: D
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-06
    prompt: What is another word for begin?
    choices: [start, finish, forget, wait]
    answer: A
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-07
    prompt: What is the opposite of wet?
    choices: [cool, dry, soft, damp]
    answer: B
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-08
    prompt: Which word means the same as small?
    choices: [tall, wide, little, heavy]
    answer: C
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-09
    prompt: What is the opposite of open?
    choices: [clear, closed, ajar, empty]
    answer: B
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-10
    prompt: Which word is the opposite of rich?
    choices: [wealthy, poor, famous, proud]
    answer: B
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-11
    prompt: What is another word for a present you give someone?
    choices: [task, debt, gift, bill]
    answer: C
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-12
    prompt: What is the opposite of good?
    choices: [bad, nice, fine, new]
    answer: A
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-13
    prompt: Which word has the same meaning as ill?
    choices: [strong, late, sick, tall]
    answer: C
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-14
    prompt: What is the opposite of win?
    choices: [lose, earn, try, play]
    answer: A
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-15
    prompt: Which word means the same as shout?
    choices: [listen, nod, whisper, yell]
    answer: D
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-16
    prompt: What is the opposite of young?
    choices: [small, old, shy, fresh]
    answer: B
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-17
    prompt: What is a synonym of smart?
    choices: [lazy, clever, clumsy, gentle]
    answer: B
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-18
    prompt: Which action is the opposite of push?
    choices: [drop, press, shove, pull]
    answer: D
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-19
    prompt: What is the opposite of full?
    choices: [empty, crowded, whole, deep]
    answer: A
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-20
    prompt: Which word means the same as easy?
    choices: [serious, strange, simple, tricky]
    answer: C
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-21
    prompt: What is a synonym of brave?
    choices: [courageous, cautious, courteous, timid]
    answer: A
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-22
    prompt: What is the opposite of ancient?
    choices: [ruined, distant, modern, antique]
    answer: C
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-23
    prompt: Which verb means the same as purchase?
    choices: [keep, sell, buy, lend]
    answer: C
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-24
    prompt: What is the opposite of shallow?
    choices: [deep, flat, muddy, narrow]
    answer: A
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-25
    prompt: What does exhausted mean?
    choices: [very tired, very proud, very hungry, very nervous]
    answer: A
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-26
    prompt: Which word is an antonym of generous?
    choices: [cheerful, kind, stingy, honest]
    answer: C
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-27
    prompt: What is another word for repair?
    choices: [borrow, fix, hide, break]
    answer: B
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-28
    prompt: What is the opposite of arrive?
    choices: [depart, enter, reach, approach]
    answer: A
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-29
    prompt: What does vanish mean?
    choices: [decorate, disappear, multiply, brighten]
    answer: B
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-30
    prompt: Which word is the opposite of rough?
    choices: [bumpy, coarse, solid, smooth]
    answer: D
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-31
    prompt: What is a synonym of error?
    choices: [effort, method, answer, mistake]
    answer: D
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-32
    prompt: What is the opposite of guilty?
    choices: [accused, nervous, ashamed, innocent]
    answer: D
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-33
    prompt: Which word is closest in meaning to furious?
    choices: [curious, calm, angry, joyful]
    answer: C
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-34
    prompt: What is the opposite of expand?
    choices: [shrink, swell, stretch, explain]
    answer: A
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-35
    prompt: What does fragile mean?
    choices: [sweet smelling, very heavy, easily broken, brightly lit]
    answer: C
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-36
    prompt: What is the opposite of remember?
    choices: [forget, recall, notice, repeat]
    answer: A
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-37
    prompt: Which verb means the same as assist?
    choices: [insist, argue, refuse, help]
    answer: D
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-38
    prompt: What is the opposite of temporary?
    choices: [brief, permanent, partial, punctual]
    answer: B
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-39
    prompt: Which word is closest in meaning to odor?
    choices: [shade, taste, sound, smell]
    answer: D
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-40
    prompt: What is the opposite of maximum?
    choices: [minimum, average, total, peak]
    answer: A
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-41
    prompt: What is a synonym of candid?
    choices: [secretive, frank, sugary, hopeful]
    answer: B
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-42
    prompt: What is the opposite of scarce?
    choices: [costly, frightened, abundant, rare]
    answer: C
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-43
    prompt: What does reluctant mean?
    choices: [careless, eager, unwilling, dependable]
    answer: C
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-44
    prompt: Which word is an antonym of transparent?
    choices: [obvious, clear, glossy, opaque]
    answer: D
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-45
    prompt: What is a synonym of diligent?
    choices: [talkative, delicate, hardworking, forgetful]
    answer: C
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-46
    prompt: What does obsolete mean?
    choices: [hidden, outdated, stubborn, complete]
    answer: B
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-47
    prompt: What is the opposite of humble?
    choices: [grateful, obedient, modest, arrogant]
    answer: D
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-48
    prompt: Which verb is closest in meaning to mitigate?
    choices: [travel, imitate, worsen, lessen]
    answer: D
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-49
    prompt: What is the opposite of verbose?
    choices: [concise, noisy, wordy, fluent]
    answer: A
    topic: synonyms-and-opposites
  - id: synonyms-and-opposites-50
    prompt: What does ephemeral mean?
    choices: [everlasting, far-reaching, well-known, short-lived]
    answer: D
    topic: synonyms-and-opposites
  - id: time-and-numbers-01
    prompt: How many days are in a week?
    choices: [seven, five, six, ten]
    answer: A
    topic: time-and-numbers
  - id: time-and-numbers-02
    prompt: Which day comes right after Monday?
    choices: [Thursday, Friday, Tuesday, Sunday]
    answer: C
    topic: time-and-numbers
  - id: time-and-numbers-03
    prompt: How many months are in a year?
    choices: [eleven, ten, fourteen, twelve]
    answer: D
    topic: time-and-numbers
  - id: time-and-numbers-04
    prompt: What is the first month of the Gregorian year?
    choices: [June, January, October, March]
    answer: B
    topic: time-and-numbers
  - id: time-and-numbers-05
    prompt: How many minutes are in an hour?
    choices: [forty, thirty, sixty, ninety]
    answer: C
    topic: time-and-numbers
  - id: time-and-numbers-06
    prompt: What is two plus two?
    choices: [six, three, five, four]
    answer: D
    topic: time-and-numbers
  - id: time-and-numbers-07
    prompt: How many sides does a triangle have?
    choices: [five, eight, three, four]
    answer: C
    topic: time-and-numbers
  - id: time-and-numbers-08
    prompt: How many hours are in a full day?
    choices: ["60", "24", "36", "12"]
    answer: B
    topic: time-and-numbers
  - id: time-and-numbers-09
    prompt: What do we call the day after today?
    choices: [tomorrow, weekend, tonight, yesterday]
    answer: A
    topic: time-and-numbers
  - id: time-and-numbers-10
    prompt: Which number comes right after nine?
    choices: [eleven, eight, ten, seven]
    answer: C
    topic: time-and-numbers
  - id: time-and-numbers-11
    prompt: Which month comes just before May?
    choices: [June, August, February, April]
    answer: D
    topic: time-and-numbers
  - id: time-and-numbers-12
    prompt: What hangs on a wall and tells the time?
    choices: [shelf, poster, mirror, clock]
    answer: D
    topic: time-and-numbers
  - id: time-and-numbers-13
    prompt: How many things make a pair?
    choices: [three, two, four, six]
    answer: B
    topic: time-and-numbers
  - id: time-and-numbers-14
    prompt: In which part of the day does the sun come up?
    choices: [morning, evening, afternoon, night]
    answer: A
    topic: time-and-numbers
  - id: time-and-numbers-15
    prompt: Which day falls between Friday and Sunday?
    choices: [Wednesday, Monday, Saturday, Thursday]
    answer: C
    topic: time-and-numbers
  - id: time-and-numbers-16
    prompt: What is the last month of the Gregorian year?
    choices: [December, September, July, November]
    answer: A
    topic: time-and-numbers
  - id: time-and-numbers-17
    prompt: Which chart shows the days, weeks and months of a year?
    choices: [menu, map, calendar, receipt]
    answer: C
    topic: time-and-numbers
  - id: time-and-numbers-18
    prompt: How many wheels does a bicycle have?
    choices: [two, three, one, four]
    answer: A
    topic: time-and-numbers
  - id: time-and-numbers-19
    prompt: What is five minus four?
    choices: [three, nine, two, one]
    answer: D
    topic: time-and-numbers
  - id: time-and-numbers-20
    prompt: What is another word for twelve o'clock in the daytime?
    choices: [dusk, midnight, dawn, noon]
    answer: D
    topic: time-and-numbers
  - id: time-and-numbers-21
    prompt: How many years are in a century?
    choices: ["10", "100", "1000", "50"]
    answer: B
    topic: time-and-numbers
  - id: time-and-numbers-22
    prompt: How many days are in an ordinary calendar year?
    choices: ["356", "360", "365", "375"]
    answer: C
    topic: time-and-numbers
  - id: time-and-numbers-23
    prompt: Which month has the fewest days?
    choices: [April, November, February, September]
    answer: C
    topic: time-and-numbers
  - id: time-and-numbers-24
    prompt: What is a period of ten years called?
    choices: [decade, century, semester, fortnight]
    answer: A
    topic: time-and-numbers
  - id: time-and-numbers-25
    prompt: How many eggs make a dozen?
    choices: [six, fifteen, twenty, twelve]
    answer: D
    topic: time-and-numbers
  - id: time-and-numbers-26
    prompt: What is half of ten?
    choices: [five, four, two, twenty]
    answer: A
    topic: time-and-numbers
  - id: time-and-numbers-27
    prompt: What is three times three?
    choices: [twelve, nine, eight, six]
    answer: B
    topic: time-and-numbers
  - id: time-and-numbers-28
    prompt: Which shape has six sides?
    choices: [octagon, hexagon, rectangle, pentagon]
    answer: B
    topic: time-and-numbers
  - id: time-and-numbers-29
    prompt: How many degrees are in a right angle?
    choices: ["180", "360", "90", "45"]
    answer: C
    topic: time-and-numbers
  - id: time-and-numbers-30
    prompt: How many centimeters make a meter?
    choices: ["12", "100", "1000", "10"]
    answer: B
    topic: time-and-numbers
  - id: time-and-numbers-31
    prompt: Which month follows July?
    choices: [May, June, October, August]
    answer: D
    topic: time-and-numbers
  - id: time-and-numbers-32
    prompt: What is ten plus fifteen?
    choices: ["30", "20", "35", "25"]
    answer: D
    topic: time-and-numbers
  - id: time-and-numbers-33
    prompt: How many letters are in the English alphabet?
    choices: ["26", "32", "28", "24"]
    answer: A
    topic: time-and-numbers
  - id: time-and-numbers-34
    prompt: How many days does June have?
    choices: ["30", "29", "28", "31"]
    answer: A
    topic: time-and-numbers
  - id: time-and-numbers-35
    prompt: How often does an annual event happen?
    choices: [once a day, once a week, once a year, once a month]
    answer: C
    topic: time-and-numbers
  - id: time-and-numbers-36
    prompt: How many musicians play in a quartet?
    choices: [five, three, eight, four]
    answer: D
    topic: time-and-numbers
  - id: time-and-numbers-37
    prompt: Which metric unit of volume equals a thousand cubic centimeters?
    choices: [gallon, pint, tonne, liter]
    answer: D
    topic: time-and-numbers
  - id: time-and-numbers-38
    prompt: Which fraction equals 25 percent?
    choices: [one quarter, one third, one half, one fifth]
    answer: A
    topic: time-and-numbers
  - id: time-and-numbers-39
    prompt: What is a span of a thousand years called?
    choices: [jubilee, millennium, semester, century]
    answer: B
    topic: time-and-numbers
  - id: time-and-numbers-40
    prompt: What is twenty divided by five?
    choices: [ten, four, five, fifteen]
    answer: B
    topic: time-and-numbers
  - id: time-and-numbers-41
    prompt: How many full weeks are in a year?
    choices: ["60", "52", "56", "48"]
    answer: B
    topic: time-and-numbers
  - id: time-and-numbers-42
    prompt: What is the square root of 64?
    choices: [eight, six, seven, nine]
    answer: A
    topic: time-and-numbers
  - id: time-and-numbers-43
    prompt: Which number does the Roman numeral L stand for?
    choices: ["100", "50", "5", "500"]
    answer: B
    topic: time-and-numbers
  - id: time-and-numbers-44
    prompt: What is the smallest prime number?
    choices: [two, three, one, zero]
    answer: A
    topic: time-and-numbers
  - id: time-and-numbers-45
    prompt: How many seconds are in five minutes?
    choices: ["360", "300", "500", "250"]
    answer: B
    topic: time-and-numbers
  - id: time-and-numbers-46
    prompt: What is seven times eight?
    choices: ["63", "56", "48", "54"]
    answer: B
    topic: time-and-numbers
  - id: time-and-numbers-47
    prompt: How many faces does a cube have?
    choices: [twelve, eight, six, four]
    answer: C
    topic: time-and-numbers
  - id: time-and-numbers-48
    prompt: How many zeros are in one million written in digits?
    choices: [seven, nine, six, five]
    answer: C
    topic: time-and-numbers
  - id: time-and-numbers-49
    prompt: What is the distance around a circle called?
    choices: [hypotenuse, radius, diameter, circumference]
    answer: D
    topic: time-and-numbers
  - id: time-and-numbers-50
    prompt: How long is a fortnight?
    choices: [two weeks, four nights, one month, ten days]
    answer: A
    topic: time-and-numbers
  - id: cause-and-effect-01
    prompt: What happens to an ice cube left in a warm room?
    choices: [it burns, it grows, it rusts, it melts]
    answer: D
    topic: cause-and-effect
  - id: cause-and-effect-02
    prompt: How do you feel after skipping breakfast and lunch?
    choices: [itchy, proud, full, hungry]
    answer: D
    topic: cause-and-effect
  - id: cause-and-effect-03
    prompt: What do people usually do when they hear a funny joke?
    choices: [sneeze, laugh, snore, faint]
    answer: B
    topic: cause-and-effect
  - id: cause-and-effect-04
    prompt: What do your clothes become if you stand in the rain?
    choices: [warm, wet, dry, stiff]
    answer: B
    topic: cause-and-effect
  - id: cause-and-effect-05
    prompt: What is likely to happen to a glass dropped on a stone floor?
    choices: [it melts, it bends, it breaks, it floats]
    answer: C
    topic: cause-and-effect
  - id: cause-and-effect-06
    prompt: What happens to paper held in a flame?
    choices: [it burns, it rusts, it freezes, it dissolves]
    answer: A
    topic: cause-and-effect
  - id: cause-and-effect-07
    prompt: What should you do when you are thirsty?
    choices: [run, drink, sing, shave]
    answer: B
    topic: cause-and-effect
  - id: cause-and-effect-08
    prompt: What does a room become when the only lamp is switched off at night?
    choices: [damp, dark, bright, noisy]
    answer: B
    topic: cause-and-effect
  - id: cause-and-effect-09
    prompt: What does a balloon do when pricked with a pin?
    choices: [it glows, it pops, it freezes, it swells]
    answer: B
    topic: cause-and-effect
  - id: cause-and-effect-10
    prompt: What does a car do when the driver presses the brake?
    choices: [speeds up, rolls over, turns left, slows down]
    answer: D
    topic: cause-and-effect
  - id: cause-and-effect-11
    prompt: What does a fern do if its soil stays bone dry for months?
    choices: [it thrives, it spreads, it grows, it dies]
    answer: D
    topic: cause-and-effect
  - id: cause-and-effect-12
    prompt: How do you feel after staying awake all night?
    choices: [tired, energetic, rested, refreshed]
    answer: A
    topic: cause-and-effect
  - id: cause-and-effect-13
    prompt: Why do people put on thick coats?
    choices: [to see better, to cool down, to run faster, to keep warm]
    answer: D
    topic: cause-and-effect
  - id: cause-and-effect-14
    prompt: What does a cut finger usually do?
    choices: [glow, bleed, shrink, rust]
    answer: B
    topic: cause-and-effect
  - id: cause-and-effect-15
    prompt: What does a stone do when thrown into a pond?
    choices: [it floats, it swims, it sinks, it melts]
    answer: C
    topic: cause-and-effect
  - id: cause-and-effect-16
    prompt: What do drivers have to do at a red traffic light?
    choices: [reverse, accelerate, honk, stop]
    answer: D
    topic: cause-and-effect
  - id: cause-and-effect-17
    prompt: What does your hair become between one haircut and the next?
    choices: [greener, longer, shorter, wetter]
    answer: B
    topic: cause-and-effect
  - id: cause-and-effect-18
    prompt: What does a telephone do when someone calls it?
    choices: [it cracks, it shrinks, it rings, it leaks]
    answer: C
    topic: cause-and-effect
  - id: cause-and-effect-19
    prompt: What does a rubber ball do when it hits the floor?
    choices: [it bounces, it sticks, it shatters, it evaporates]
    answer: A
    topic: cause-and-effect
  - id: cause-and-effect-20
    prompt: Why do people set an alarm before going to bed?
    choices: [to fall asleep, to stay warm, to dream more, to wake up]
    answer: D
    topic: cause-and-effect
  - id: cause-and-effect-21
    prompt: What forms on iron left out in damp air?
    choices: [wax, soot, chalk, rust]
    answer: D
    topic: cause-and-effect
  - id: cause-and-effect-22
    prompt: What can strong sunshine do to bare skin after several hours?
    choices: [bruise it, soften it, burn it, freeze it]
    answer: C
    topic: cause-and-effect
  - id: cause-and-effect-23
    prompt: What happens to sugar stirred into hot tea?
    choices: [it freezes, it ignites, it dissolves, it hardens]
    answer: C
    topic: cause-and-effect
  - id: cause-and-effect-24
    prompt: What does your body do automatically when it is very cold?
    choices: [hiccup, burp, shiver, sweat]
    answer: C
    topic: cause-and-effect
  - id: cause-and-effect-25
    prompt: What can days of heavy rain cause along a river?
    choices: [drought, wildfire, eclipse, flood]
    answer: D
    topic: cause-and-effect
  - id: cause-and-effect-26
    prompt: What does milk do if left in the heat for days?
    choices: [turns sour, gets fresher, freezes solid, turns sweet]
    answer: A
    topic: cause-and-effect
  - id: cause-and-effect-27
    prompt: What does soil turn into when soaked with water?
    choices: [gravel, dust, mud, glass]
    answer: C
    topic: cause-and-effect
  - id: cause-and-effect-28
    prompt: What appears on the ground when your body blocks the sunlight?
    choices: [shadow, puddle, rainbow, footprint]
    answer: A
    topic: cause-and-effect
  - id: cause-and-effect-29
    prompt: What does breathing in pepper often make you do?
    choices: [giggle, yawn, sneeze, sleep]
    answer: C
    topic: cause-and-effect
  - id: cause-and-effect-30
    prompt: What happens to a bicycle tire that runs over a sharp nail?
    choices: [it catches fire, it gets bigger, it goes flat, it inflates]
    answer: C
    topic: cause-and-effect
  - id: cause-and-effect-31
    prompt: What grows on bread kept too long in a damp place?
    choices: [mold, moss, grass, rust]
    answer: A
    topic: cause-and-effect
  - id: cause-and-effect-32
    prompt: What happens to the inside of an egg boiled for ten minutes?
    choices: [it hardens, it liquefies, it evaporates, it hatches]
    answer: A
    topic: cause-and-effect
  - id: cause-and-effect-33
    prompt: What happens to your heart rate when you sprint?
    choices: [it stays level, it falls, it rises, it stops]
    answer: C
    topic: cause-and-effect
  - id: cause-and-effect-34
    prompt: What can tight new shoes rub onto your heels?
    choices: [freckles, dimples, blisters, tattoos]
    answer: C
    topic: cause-and-effect
  - id: cause-and-effect-35
    prompt: What does a person gain by regularly eating more calories than they use?
    choices: [weight, eyesight, height, hearing]
    answer: A
    topic: cause-and-effect
  - id: cause-and-effect-36
    prompt: What can years of very loud noise damage?
    choices: [digestion, hearing, taste, eyesight]
    answer: B
    topic: cause-and-effect
  - id: cause-and-effect-37
    prompt: What color does a sliced apple turn when left in the air?
    choices: [silver, brown, purple, blue]
    answer: B
    topic: cause-and-effect
  - id: cause-and-effect-38
    prompt: What does a mosquito bite usually make your skin do?
    choices: [itch, wrinkle, tan, peel]
    answer: A
    topic: cause-and-effect
  - id: cause-and-effect-39
    prompt: What does a pavement become when covered in ice?
    choices: [dusty, spongy, sticky, slippery]
    answer: D
    topic: cause-and-effect
  - id: cause-and-effect-40
    prompt: What does a wool sweater often do in a very hot wash?
    choices: [dissolve, melt, shrink, rust]
    answer: C
    topic: cause-and-effect
  - id: cause-and-effect-41
    prompt: What causes day and night?
    choices: [lunar phases, ocean currents, passing clouds, Earth's rotation]
    answer: D
    topic: cause-and-effect
  - id: cause-and-effect-42
    prompt: What does a metal bar do as it is heated?
    choices: [contracts, expands, gains mass, turns transparent]
    answer: B
    topic: cause-and-effect
  - id: cause-and-effect-43
    prompt: What usually happens to prices when demand grows and supply stays the same?
    choices: [they fall, they rise, they hold steady, they vanish]
    answer: B
    topic: cause-and-effect
  - id: cause-and-effect-44
    prompt: Which disease comes from a long lack of vitamin C?
    choices: [rickets, measles, malaria, scurvy]
    answer: D
    topic: cause-and-effect
  - id: cause-and-effect-45
    prompt: What do your pupils do in bright light?
    choices: [get wider, turn square, get smaller, turn white]
    answer: C
    topic: cause-and-effect
  - id: cause-and-effect-46
    prompt: What do the north poles of two magnets do when brought together?
    choices: [spark, attract, melt, repel]
    answer: D
    topic: cause-and-effect
  - id: cause-and-effect-47
    prompt: What does vinegar do when poured on baking soda?
    choices: [it fizzes, it freezes, it ignites, it glows]
    answer: A
    topic: cause-and-effect
  - id: cause-and-effect-48
    prompt: What color does blue litmus paper turn in acid?
    choices: [red, green, yellow, black]
    answer: A
    topic: cause-and-effect
  - id: cause-and-effect-49
    prompt: What is the main cause of the seasons?
    choices: [Earth's tilt, ocean tides, solar flares, lunar phases]
    answer: A
    topic: cause-and-effect
  - id: cause-and-effect-50
    prompt: What happens to the pitch of a guitar string when it is tightened?
    choices: [it stays constant, it gets higher, it gets lower, it disappears]
    answer: B
    topic: cause-and-effect
digest: sha256:bee9f4f863d79a2cfabfd75c22104432d65c054126e412a800bb260a05ea0135
