"""Two three-round debates in the manner of a capable model, with quotations, members' points and asides."""

from bot.core.events import Member
from tests.features.debate.exports.logs import MIKA, Log

TOM = Member(id="3", name="Tom")


def english():
    log = Log()
    log.frame(
        "Our town should close the high street to cars.",
        "Close the high street to cars.",
        "Keep the high street open to cars.",
    )
    opening = log.speak(
        "pro",
        1,
        "Good evening, everyone. A street without cars earns more, because people on foot stop at shops that "
        'drivers only pass. The town\'s own survey found that "footfall rose by a fifth on car-free days" '
        "[1 ✓]. That is not a forecast; it happened here, last summer. Today a parent with a pushchair has "
        "a metre of pavement and a queue of idling engines for company. Why should we keep it that way?",
    )
    log.speak(
        "con",
        1,
        "Let me start with who uses the street. Closing it shuts out older and disabled residents, who "
        "cannot walk from the car park to the pharmacy. It is four hundred metres, uphill. The traders' "
        'association warns that "trade fell by half during the roadworks" [2 ✗]. Those customers did not '
        "take up cycling; they drove to the retail park, and some never came back. Who speaks for them?",
    )
    log.speak("chair", 1, "You both want a busy street. Who gains and who loses on a wet Tuesday?")
    link = log.write("Has anyone got the link to open? https://read.test/2", TOM)
    log.write("My gran can't walk from the car park, and the pharmacy doesn't deliver.", MIKA)
    log.speak(
        "pro",
        2,
        "Tom, I can't open that link. Con is right that the hill is steep. Disabled residents can keep "
        "permit bays behind the pharmacy, a shorter walk than most manage today. Roadworks are no test of "
        "a closure, since nobody strolls past a trench. The cost we never count is the air: cars queue "
        "outside the primary school, so children breathe exhaust twice a day. What is your plan for them?",
        answers=[link],
    )
    log.speak(
        "con",
        2,
        "I accept that summer Saturdays were busy. But the survey counted people on six festival days, and "
        "footfall at a festival is not money in the shops in February. As for the school, a closure only "
        "moves the exhaust to Mill Lane, where more children live. The buses would have to follow, adding "
        "12 minutes to every trip [?]. A town with one bridge cannot lose a street without jamming the rest.",
    )
    log.speak("chair", 2, "So the dispute is whether traffic vanishes or moves. What would settle that?")
    point = log.write("Did the survey ask the shops about their takings?", reply_to=opening)
    log.speak(
        "pro",
        3,
        "Ren, the survey did ask, and two shops in three reported higher takings [1]. On the bridge, Ghent's "
        'review found that "much of the traffic simply disappeared" [3 ⇄], because short trips turned into '
        "walks. The council should close the street for six months with planters, and publish takings and "
        "air readings monthly. If I am wrong, we lift the planters. What could be more careful than that?",
        answers=[point],
    )
    log.speak(
        "con",
        3,
        "Thank you, Mika, for telling us about your gran. A six-month trial is easy for the council to "
        "reverse, but a shop that loses its winter takings stays shut. Ghent has trams; we have one bus an "
        "hour. We should widen the pavements and slow cars to walking pace, so that the street gets safer "
        "and nobody is shut out. Is that not the better first step?",
    )
    log.speak("chair", 3, "Members, what would you need to see before you backed a trial?")
    return log


def japanese():
    log = Log("宿題", "ja")
    log.frame("小学校は宿題を廃止すべきである。", "宿題を廃止する。", "宿題を続ける。")
    opening = log.speak(
        "pro",
        1,
        "皆さん、こんばんは。小学生の宿題は学力をほとんど伸ばさず、睡眠と遊びの時間を奪うので、廃止すべきです。"
        "配布資料にも「小学校段階では宿題の量と成績の関連はごく弱い」[1 ✓] とあります。"
        "それでも子どもは毎晩、漢字ドリルを前に親と言い争っています。効果のない負担を、なぜ続けるのでしょうか。",
    )
    log.speak(
        "con",
        1,
        "宿題をなくせば、塾に通える子だけが家で学ぶことになり、家庭による格差が広がります。"
        "市の調査でも「塾に通わない児童の半数は宿題以外に勉強しない」[2 ✗] と報告されています。"
        "毎日十分でも机に向かう習慣は、中学校に入ってから急に身につくものではありません。"
        "その子たちの学びを、誰が支えるのでしょうか。",
    )
    log.speak("chair", 1, "負担と格差が争点です。宿題で得をしているのは、どの子でしょうか。")
    link = log.write("すみません、資料のリンクが開けません。", TOM)
    log.write(
        "うちは共働きで、宿題の丸つけのために子どもの睡眠時間が削られています。", MIKA, reply_to=opening
    )
    log.speak(
        "pro",
        2,
        "Tomさん、そのリンクは私も開けません。確かに塾の費用は家計に重くのしかかります。"
        "しかし親が教えられる家庭ほど宿題で得をするため、格差を広げているのはむしろ宿題です。"
        "教員は宿題の点検に毎日40分を使っており [?]、その時間をつまずいた子の個別指導に回すべきです。"
        "家庭任せのままで、本当に公平と言えますか。",
        answers=[link],
    )
    log.speak(
        "con",
        2,
        "資料が示すのは量と成績の関連の弱さであり、短い宿題まで学力を伸ばさないとは書かれていません。"
        "九九や漢字は毎日の反復で定着するので、授業だけでは練習が足りません。"
        "点検は、教員がつまずきに気づく機会でもあります。それを手放して、どうやって支援の必要な子を見つけるのですか。",
    )
    log.speak("chair", 2, "練習の必要性では一致しました。では、どこで練習するのがよいのでしょうか。")
    point = log.write("学童保育で練習する形ではだめですか？")
    log.speak(
        "pro",
        3,
        "Renさん、学童保育は定員が足りず、全員の練習の場にはなりません。"
        "九九や漢字の反復は、朝の十五分に教室で行えば、全員が教員の目の前で練習できます。"
        "まず一つの学年で一学期だけ宿題をやめ、成績と睡眠時間を学校が公表すべきです。"
        "海外の報告にも「廃止後も成績は下がらなかった」[3 ⇄] とあります。",
        answers=[point],
    )
    log.speak(
        "con",
        3,
        "Mikaさん、貴重な体験をありがとうございます。一学期の成績だけでは、数年かけて育つ学習習慣への影響は測れません。"
        "学校は宿題を一日二十分までに絞り、丸つけを保護者に求めない形に改めるべきです。"
        "これなら負担を減らしながら、習慣も守れます。廃止の前に、まず直してみませんか。",
    )
    log.speak("chair", 3, "皆さんの家庭では、どちらの案が現実的でしょうか。")
    return log
