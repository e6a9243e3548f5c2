"""The words with which each language gives a password, or only talks about one. To add a language, add a block.

Words are in lower case, with `_` for a space. Each also counts without its accents.
"""

from typing import NamedTuple


class Language(NamedTuple):
    # Labels. One also counts at the end of a compound and, for less, with an ending.
    passwords: str = ""
    phrases: str = ""  # passwords of several words
    loose: str = ""  # a password only beside an account, or if the value looks like one
    keys: str = ""  # made by a machine, so the value must look random
    logins: str = ""  # of a user and a password together
    codes: str = ""  # PINs and the like, which stay in the text
    answers: str = ""  # to security questions, which stay too
    enters: str = ""  # TYPE x to open it, with no label; the start of the verb is enough
    # Words between a label and its value.
    links: str = ""  # the password IS x
    closers: str = ""  # the same, after the value
    changes: str = ""  # I CHANGED the password; the start of the verb is enough
    sources: str = ""  # changed it FROM x
    becomes: str = ""  # changed it TO x
    became: str = ""  # the same, after the value
    roles: str = ""  # use x AS the password
    introducers: str = ""  # log in WITH password x
    asides: str = ""  # the password is x FOR now
    spellings: str = ""  # the password is the WORD x
    fillers: str = ""  # the password is NOW x
    joins: str = ""  # what starts another clause
    places: str = ""  # the password FOR x, or IN x
    articles: str = ""
    # Words that are no value.
    common: str = ""
    states: str = ""  # the password is WRONG
    endings: str = ""  # of participles and adjectives: the password is expirED
    locatives: str = ""  # endings of a place, where "to" and "on" are one word
    general: str = ""  # EVERY password is x
    askers: str = ""  # WHO knows the password is x
    topics: str = ""  # the password MANAGER is x
    users: str = ""  # the USER is x
    others: str = ""  # the HOST is x
    identifiers: str = ""  # the FINGERPRINT of the key is x; a long one counts inside a word too
    # Words that people like as passwords: pets, food, flowers, endearments.
    chosen: str = ""
    # Grammar.
    head_last: bool = False  # "password manager", not "manager of passwords"
    postpositions: bool = False  # `places` follow their noun
    verbless: bool = False  # "my password x" is a sentence


STORES = """1password bitwarden vaultwarden lastpass keepass keepassxc keepassx dashlane nordpass enpass keeper gopass
    protonpass roboform passbolt keychain keyring vault doppler infisical"""
# What is written alike in every language.
ANY = Language(
    links=": ： = ＝ → -> => — – -",
    becomes="→ ->",
    joins=", ， 、 ; ； ( （ ) ） | /",
    others="host hostname ssid id ip port url ticket version commit server vm",
    states=f"""{STORES} sops okta auth0 keycloak authy yubikey
        icloud chrome firefox safari ldap kerberos sso saml oauth oauth2 oidc mfa 2fa totp otp fido2 webauthn bcrypt
        scrypt argon2 argon2i argon2d argon2id pbkdf2 yescrypt md5 sha1 sha256 sha512 scram-sha-256 base64 utf8 utf-8
        ascii unicode aes aes256 aes-256 aes-256-gcm wpa wpa2 wpa3 wpa2-psk wpa3-sae ed25519
        fail2ban diceware ok n/a tbd todo true false yes no null nil none undefined string str text
        varchar bool boolean int bytes stdin env prompt ask auto""",
)
ACCOUNTS = """wifi wi-fi wlan wpa wpa2 router admin root login vpn ssh nas email mail gmail correo netflix spotify
    portal laptop windows db database postgres mysql redis cuenta banco usuario acceso red box facebook fb instagram
    google github amazon paypal outlook zalo wechat slack zoom steam internet modem bank server staging prod
    وای وایفای ایمیل حساب ไวไฟ อีเมล υπολογιστή mailen routeren"""
# Much used as passwords, though the tables would pass over them.
FAVOURITES = """password passwort secret changeme testing darling viking sterling starling pudding dumpling lightning
    fishing hunting camping hiking swimming dancing cycling surfing sailing skiing bowling morning evening blessing
    duckling beloved mildred winifred alfred"""
# With a version after them, these look like passwords.
PRODUCTS = """windows win office microsoft iphone ipad ios macos android pixel galaxy ubuntu debian rhel centos fedora
    outlook excel word teams chrome firefox thinkpad macbook yubikey keepass server exchange sharepoint
    livebox freebox bbox speedport keenetic archer deco reno
    redmi note poco xperia oneplus surface nokia huawei miui watchos ipados synology fortigate jenkins zabbix
    grafana django angular react vue spring tomcat oracle sqlserver mariadb mongodb openssl tls wifi wpa bitrix sage
    python node java php postgres postgresql mysql fritzbox log4j playstation sha aes rsa argon iso rfc nist sp soc"""

LANGUAGES = {
    "en": Language(
        enters="""enter typ log_in logs_in login sign_in unlock decrypt unzip opens_with open_it_with protected_with
            protected_by encrypted_with get_in""",
        passwords="""password passwd passcode pass_word pasword passowrd pwd pw p/w passwrd pswd psw pword pssword
            paswword""",
        phrases="passphrase pass_phrase pass-phrase",
        loose="""pass psk wifi_key wi-fi_key wpa_key wpa2_key network_key security_key pre-shared_key shared_secret
            wifi_code wi-fi_code login_code passkey_is secret_word magic_word key_content master_key code_word
            codeword unlock_phrase""",
        keys="""key apikey token secret seed 2fa_seed totp cookie session_id bearer hmac salt pat recovery_key
            license_key licence_key auth_code authorization_code""",
        logins="""login log_in logs_in logged_in log_into sign_in signs_in sign-in signin credential creds user
            username account wifi wi-fi admin root ssh logon authenticat unlock get_in logs_into logged_into
            signed_in sign_into log_on wlan hotspot ssid""",
        codes="""pin pincode pin_code puk cvv cvc otp door_code gate_code alarm_code safe_code lock_code
            lockbox_code garage_code entry_code access_code security_code unlock_code keypad keycode key_code
            recovery_code backup_code recovery_key verification_code 2fa_code building_code_is locker_code disarm
            combination combo code_for code_to code_on lockbox padlock key_safe intercom_code buzzer_code
            entrance_code voicemail_code""",
        answers="""security_answer security_question secret_answer secret_question maiden_name memorable_word
            safe_word password_hint""",
        links="is was are were be been it's its that's 's reads remains stays becomes became equals",
        changes="chang reset set updat rotat switch made make renam revert went",
        sources="from",
        becomes="to into",
        roles="as for",
        introducers="with using use uses try enter type entering typing used has chose picked set put choose",
        asides="for on at like starting everywhere not by across all",
        spellings="word phrase sentence",
        fillers="""now still just simply currently actually always literally again also probably apparently really
            then btw today temporarily indeed definitely back lol please both all officially only""",
        joins="and but or so because which if when while though although unless until since where after before",
        places="for of in on at from to into inside under behind via by with without per near about over through",
        articles="the my our his her their your",
        common="""a an this that these those it i we you he she they me us him them what who how why there here not
            never no any some each every either neither one same other another has have had will would should must
            can could may might do does did don't doesn't isn't wasn't won't can't use uses used using too very
            quite pretty more less most such than like something nothing anything whatever mine yours hers ours
            theirs being gets got see try type enter need needs out up down off new old takes sets asks gives
            requires prompts kiske yourself myself himself herself themselves ourselves itself""",
        states="""wrong right correct incorrect valid invalid weak strong long short good bad fine okay great poor
            safe unsafe secure insecure simple easy hard difficult complex tough tricky empty blank unknown known
            unset set reset sent kept lost gone stolen forgotten written hidden given taken chosen shown broken
            held put left read due overdue stale fresh current ready random unique different identical similar
            private public secret confidential mandatory optional necessary obligatory compulsory temporary
            permanent default standard plaintext cleartext clear plain numeric alphanumeric lowercase uppercase
            characters chars letters digits words symbols days months hours times bits minimum maximum elsewhere
            somewhere nowhere everywhere anywhere above below upstairs downstairs online offline local remote
            enough important critical essential crucial obsolete legacy dead live terrible awful horrible stupid
            dumb silly ridiculous obvious overkill garbage rubbish junk crap trash irrelevant redundant sufficient
            insufficient absent present unclear personal key fake real dynamic static automatic manual daily weekly
            monthly quarterly yearly annual longer shorter stronger weaker better worse easier harder simpler safer
            older newer lengthy solid robust decent leaky history toast next last first done yesterday tomorrow
            tonight soon later already yet twice once ago monday tuesday wednesday thursday friday saturday sunday
            eight ten twelve sixteen twenty two three four six mismatch error failure problem issue unavailable
            active inactive sensitive case expire change scratch home work memory common generic normal usual
            typical boring confusing annoying missing pending used stuck hung bound built sold told said spelt cut
            found forbidden frozen hardcoded complete incomplete part subject able early likely unlikely unusual
            unsure uncertain unaffected intact untouched alright awkward clumsy cumbersome trivial adequate
            inadequate compliant consistent constant prone ancient recent brand worthless vital fixed fragile flaky
            buggy visible plenty huge tiny massive big small nasty ugly nuts insane crazy gibberish nonsense
            pronounceable alphabetic symmetric internal external global individual universal ephemeral transient
            volatile final initial original previous former latest following away back overnight anymore instead
            encryption protection security authentication passkeys passkey biometrics keys tokens sha-256 numbers
            long-lived short-lived one-time single-use side wide based level user factor proof overused worth
            needed news fun impossible possible everything business myth secondary primary arbitrary unnecessary
            ordinary rudimentary proprietary customary voluntary satisfactory moot sacred paramount vague odd weird
            strange funny cute clever lame dodgy sketchy shaky iffy mediocre subpar sound legit genuine authentic
            accurate inaccurate exact void bogus corrupt defunct extinct inconsistent inconvenient convenient
            relevant dependent independent equivalent apparent evident transparent prevalent urgent frequent rare
            familiar unfamiliar popular regular irregular typo trouble annoyance expires works fails matches""",
        endings="""ed ing able ible less ful ous 's -only -specific -free -proof -protected ative itive ctive sive
            ally ntly ctly tely rely sely arly edly usly ully ngly kly mly istent""",
        general="a no every any forgot enter",
        askers="who whoever",
        topics="""manager managers policy policies reset resets hash hashes hashing field fields length rule rules
            requirement requirements hint prompt page form screen rotation expiry expiration strength file store
            vault generator change changes recovery protection authentication auth login box input history
            complexity validation check checker format storage owner link email flow column variable sharing safe
            book list migration status meter attempt attempts reuse hygiene audit issue problem bug ticket dialog
            label endpoint question spraying cracking age lifetime timeout limit option setting settings flag
            argument parameter switch""",
        users="user username login account email userid",
        others="""network name named called model branch build release issue bug database db bucket cluster project
            entry item instance machine laptop router device repo file table code number serial fingerprint hash""",
        identifiers="""id uuid guid arn kid sha md5 pr no. ref fingerprint thumbprint commit hash checksum digest
            ticket issue incident case number serial version release build revision order invoice tracking
            reference request public publishable identifier model firmware branch named called label alias entry
            item folder path username hostname ssid trace correlation prefix ending_in ends_in ends_with last_four
            asset error bug jira cve etag tag policy standard isbn target sku part_no booking""",
        chosen="""sunshine dragon monkey princess football baseball shadow master letmein iloveyou welcome qwerty
            trustno hunter superman batman starwars whatever freedom butterfly rainbow chocolate cookie banana
            pineapple orange apple cherry strawberry blueberry raspberry watermelon mango lemon peach coconut
            pumpkin pepper ginger cinnamon biscuit muffin cupcake pancake pancakes waffle waffles pickle pickles
            cheese peanut marmalade honey coffee tiger lion bear panda penguin dolphin rabbit bunny kitten puppy
            turtle elephant giraffe otter badger hedgehog falcon eagle phoenix unicorn swordfish goldfish daisy
            rose tulip sunflower lavender buttercup daffodil bluebell willow maple summer winter autumn spring
            moonlight starlight snowflake snowball thunder ocean river mountain lighthouse guitar soccer hockey
            tennis liverpool arsenal chelsea charlie buddy bella fluffy whiskers angel diamond silver purple
            opensesame abracadabra""",
        head_last=True,
    ),
    "de": Language(
        enters="""eingeb gib_ einlogg anmeld entsperr entschlüssel entpack kommst_du geschützt öffnet_sich
            öffnen_mit""",
        passwords="passwort kennwort wlan-schlüssel kenwort paswort",
        phrases="passsatz",
        loose="wlan-schlüssel netzwerkschlüssel wlan-code wlan-key zugangswort losung",
        keys="schlüssel geheimnis api-schlüssel",
        logins="zugangsdaten anmeldedaten zugang benutzer anmeld einloggen anmeldung einlogg",
        codes="""geheimzahl türcode torcode alarmcode zugangscode sicherheitscode tresorcode zahlenschloss
            kombination wiederherstellungscode entsperrcode code_für code_der code_vom""",
        answers="sicherheitsfrage sicherheitsantwort",
        links="ist war lautet lautete heißt heisst bleibt sind is isses wäre",
        changes="geänder änder gesetzt setz zurückgesetzt umgestellt gewechselt aktualisier",
        sources="von",
        becomes="auf zu in",
        roles="als",
        introducers="mit nutze nutzt benutze benutzt verwende verwendet probier versuch",
        asides="für auf bei",
        spellings="wort satz",
        fillers="""jetzt nun noch immer einfach übrigens aktuell derzeit wieder weiterhin momentan ab sofort bitte
            halt eben lediglich""",
        joins="und aber oder weil wenn dass denn sondern seit bis",
        places="für von vom im in am an auf bei beim zum zur zu unter mit ohne aus nach über des fürs ins ans aufs",
        articles="das der die dem den mein meine unser unsere sein ihr dein",
        common="""ein eine einen einem nicht nie kein keine ich wir er sie es du man hat habe haben wird wurde
            werden muss soll kann sehr nur auch schon hier dort da was wie wo dies dieses alle neue alte steht
            liegt siehe""",
        states="""falsch korrekt sicher unsicher schwach stark lang kurz leer alt neu geheim bekannt unbekannt weg
            gut schlecht abgelaufen vergessen verloren pflicht dasselbe gleich anders zeichen privat komplex egal
            schwer leicht geändert gesetzt gesperrt geschützt geteilt geleakt gehasht aktiv temporär standard
            chefsache pflichtfeld sache verschwunden unverändert gespeichert notiert hinterlegt erforderlich okay
            kaputt veraltet optional unsinn tabu verboten zwölf acht montag dienstag mittwoch donnerstag freitag
            mindestens ändern eingeben zurücksetzen speichern gewählt genommen vergeben festgelegt""",
        endings="iert elt ert egt ig lich isch bar los haft ieben nden",
        general="ein jedes kein",
        askers="wer",
        topics="manager richtlinie länge feld hinweis regel",
        users="benutzer benutzername nutzer nutzername konto",
        others="netzwerk netz name rechner",
        identifiers="""nummer kennung fingerabdruck prüfsumme vorgang auftrag bestell rechnung öffentlich eintrag
            ordner benutzername modell fehler nr""",
        chosen="""sonnenblume sonnenschein schatz schatzi hase hasi mausi schmetterling erdbeere schokolade
            apfelkuchen apfelstrudel kartoffel gummibärchen blume sommer frühling herbst fussball fußball hallo
            katze eichhörnchen regenbogen löwenzahn gänseblümchen käsekuchen brezel marienkäfer pusteblume""",
        head_last=True,
    ),
    "nl": Language(
        enters="inlogg log_in invoer typ ontgrendel uitpak beveiligd_met opent_met",
        passwords="wachtwoord paswoord",
        phrases="wachtzin wachtwoordzin",
        loose="ww wificode wifi-code",
        keys="sleutel",
        logins="inlog gebruiker inloggegevens",
        codes="deurcode alarmcode toegangscode kluiscode herstelcode cijferslot code_van code_voor",
        answers="beveiligingsvraag geheime_vraag",
        links="is was luidt blijft wordt",
        changes="gewijzigd wijzig verander gezet ingesteld aangepast gereset",
        sources="van",
        becomes="naar in op",
        roles="als",
        introducers="met gebruik probeer",
        asides="voor op",
        spellings="woord zin",
        fillers="nu nog steeds gewoon trouwens weer momenteel",
        joins="en maar of omdat want sinds",
        places="voor van in op bij aan met zonder onder uit",
        articles="het de mijn ons onze zijn haar jouw je",
        common="""een niet nooit geen ik we wij hij zij ze heeft heb moet kan te erg heel dit dat wat waar hier
            daar staat ligt al alleen elke zie vraag""",
        states="""fout verkeerd goed juist onjuist zwak sterk lang kort leeg oud nieuw geheim bekend onbekend
            verlopen vergeten kwijt verplicht vereist hetzelfde anders tekens opgeslagen gewijzigd veranderd gelekt
            gedeeld maandag dinsdag woensdag donderdag vrijdag versleuteld onveilig optioneel uniek gereset gehasht
            gehackt geblokkeerd belangrijk nodig makkelijk moeilijk simpel prima weg persoonlijk""",
        endings="eerd ig lijk baar loos eld erd",
        topics="manager beheerder beleid kluis",
        users="gebruiker gebruikersnaam",
        identifiers="nummer vingerafdruk kenmerk versie openbare publieke gebruikersnaam map melding",
        chosen="""zonnebloem zonneschijn vlinder stroopwafel hagelslag appeltaart pannenkoek tulp konijn fiets
            welkom voetbal aardbei""",
        head_last=True,
    ),
    "sv da no": Language(
        enters="logga_in log_ind logg_inn skriv_in lås_upp",
        passwords="lösenord lösenordet lösen adgangskode adgangskoden kodeord kodeordet passord passordet passwordet",
        phrases="lösenfras",
        loose="koden kode wifi-koden",
        keys="nyckel nøgle nøkkel",
        logins="inloggning innlogging användar bruger bruker",
        codes="portkod dörrkod larmkod pinkod dørkode alarmkode portkode dørkoden portkoden dörrkoden",
        answers="säkerhetsfråga sikkerhedsspørgsmål sikkerhetsspørsmål",
        links="är er var blir bliver lyder",
        changes="ändra bytt byte ændre skift endre satt sat",
        sources="från fra",
        becomes="till til",
        roles="som",
        introducers="med",
        asides="på",
        spellings="ordet",
        fillers="nu nå numera fortfarande stadig fortsatt bara bare",
        joins="och og men eller",
        places="för for till til på i hos av af med utan uden uten under",
        articles="mitt mit min vårt vores vår ditt dit hans hennes hendes",
        common="""en ett et inte ikke aldrig aldri jag jeg vi han hon hun det den har ska skal måste må kan här her
            der där mycket meget veldig står ligger finns samma samme""",
        states="""fel feil forkert rätt svagt svakt starkt stærkt sterkt långt langt kort tomt gammalt gammelt nytt
            nyt säkert sikkert glömt glemt utgånget udløbet utløpt bytt sparat gemt lagret ändrat ændret endret
            skiftet byttet tecken tegn borta okänt ukendt ukjent svag stærk påkrævet påkrevd hemligt hemmeligt
            hemmelig unikt""",
        endings="igt ig iskt isk erat eret ert",
        users="användare användarnamn bruger brugernavn bruker brukernavn",
        identifiers="ärende fingeravtryck fingeraftryk fingeravtrykk offentlig publika versjon",
        chosen="""sommar sommer solros solsikke jordgubbe jordbær kanelbulle blåbär blåbær fjäril sommerfugl hejsan
            smørrebrød""",
        head_last=True,
    ),
    "fr": Language(
        enters="tape saisi connecter déverrouill déchiffr décompress protégé s'ouvre_avec",
        passwords="mot_de_passe mdp mot-de-passe",
        phrases="phrase_de_passe phrase_secrète phrase_secrete",
        loose="""code_wifi code_wi-fi code_du_wifi clé_wifi clé_wi-fi clé_wpa mots_de_passe passe clé_du_wifi
            clé_de_sécurité code_d'accès""",
        keys="clé clef jeton",
        logins="identifiant connexion utilisateur se_connecter connecte accès",
        codes="digicode code_de code_du code_d' code_d’ code_secret code_confidentiel combinaison",
        answers="question_secrète question_de_sécurité réponse_secrète",
        links="est était c'est sera reste devient devenu soit c’est",
        changes="chang modifi réinitialis remplac défini mis passé",
        sources="de",
        becomes="en par pour à",
        roles="comme",
        introducers="avec utiliser utilise utilisez taper tape essaie essaye choisi",
        asides="pour sur en",
        spellings="mot phrase",
        fillers="maintenant désormais toujours encore actuellement simplement juste bien tout dorénavant",
        joins="et mais ou car donc si quand depuis",
        places="de du des pour dans sur sous chez avec sans à au aux en par",
        articles="le la les mon ma notre son sa ton votre leur",
        common="""un une ne pas n'est jamais je j'ai il elle on nous ce cet cette ça qui que quel où ici là très
            trop assez plus a été doit peut même celui nouveau ancien se chaque voir demander""",
        states="""faux bon mauvais faible fort long court vide sûr correct incorrect valide invalide requis inconnu
            connu perdu simple complexe facile difficile unique identique différent confidentiel obsolète écrit
            caractères compromis robuste expire janvier février mars avril mai juin juillet août septembre octobre
            novembre décembre urgence ligne sécurité erreur précaution défaut facultatif inutile sensible personnel
            temporaire secret nul ancien sécurisé habituel fourni principal maître actuel suivant initial commun
            administrateur propre libre disponible visible""",
        endings="é ée és able ible oire aire if eux ment ant",
        topics="gestionnaire politique longueur champ réinitialisation indice hachage règle format",
        users="utilisateur identifiant compte",
        others="réseau nom serveur",
        identifiers="""numéro empreinte identifiant_de référence commande facture dossier publique
            somme_de_contrôle modèle erreur demande nommé s'appelle n°""",
        chosen="""soleil doudou chouchou loulou bonjour azerty chocolat papillon tournesol coquelicot marguerite
            framboise fraise cerise croissant baguette camembert chaton lapin coccinelle jetaime marseille
            printemps vacances liberté libellule pamplemousse citrouille""",
    ),
    "es": Language(
        enters="""teclea escribe introduc ingresa inicia_sesión desbloque descifr descomprim protegid se_abre_con
            entra_con""",
        passwords="contraseña contrasenya contrasenia",
        phrases="frase_de_contraseña frase_de_paso frase_secreta",
        loose="clave contra",
        keys="llave secreto clave_api clave_de_api clave_de_la_api clave_secreta clave_de_acceso clave_privada",
        logins="credenciales usuario acceso iniciar_sesión inicia_sesión entrar ingresar accede",
        codes="código_de código_del combinación nip",
        answers="pregunta_de_seguridad respuesta_de_seguridad pregunta_secreta respuesta_secreta",
        links="es era será sea fue siendo queda quedó",
        changes="cambi actualic actualiz restablec puse puso establec reseteé",
        sources="de",
        becomes="a por en",
        roles="como",
        introducers="con usa usar uso utiliza prueba pon escribe elegí eligió",
        asides="para en todo",
        spellings="palabra frase",
        fillers="ahora todavía aún siempre simplemente actualmente sigue ya solo",
        joins="y pero o porque aunque si cuando desde",
        places="de del para en con sin a al por bajo sobre durante debajo detrás encima junto",
        articles="la el mi nuestra nuestro su tu las los",
        common="""un una no nunca yo se lo le que qué cuál esta este esa ese eso está están muy más demasiado ha he
            hay debe tiene misma mismo otra cada aquí nueva ver preguntar pedir consultar""",
        states="""débil fuerte larga corta segura insegura correcta incorrecta secreta vieja antigua fácil difícil
            única distinta diferente igual buena mala compleja sencilla simple temporal opcional personal
            confidencial caracteres aleatoria seguridad error defecto precaución enero febrero marzo abril mayo
            junio julio agosto septiembre octubre noviembre diciembre menudo nuevo importante robusta válida
            inválida nula vacía privada maestra habitual actual anterior siguiente inicial común principal
            información necesaria nuestra mía suya propia clave básica idéntica larguísima enorme horrible eterna
            pegada apuntada anotada escrita""",
        endings="ada ida able ible oria aria iva mente ción idad érica ática ógica ó ísima étrica",
        topics="gestor administrador_de política longitud campo pista restablecimiento requisito formato cambio",
        users="usuario cuenta",
        others="red nombre servidor",
        identifiers="""número huella identificador referencia pedido factura incidencia caso folio pública versión
            modelo carpeta solicitud seguimiento llama""",
        chosen="""mariposa girasol tequiero teamo estrella princesa corazón amor gatito perrito tortuga naranja
            manzana fresa sandía aguacate paella tortilla churros primavera verano margarita barcelona madrid
            futbol hola luna arcoiris caramelo mandarina""",
    ),
    "pt": Language(
        enters="digit insira entre_com entra_com desbloque descompact protegid abre_com",
        passwords="senha palavra-passe palavra_passe",
        phrases="frase-senha frase_secreta frase_de_segurança frase_de_acesso frase_senha frase-passe",
        keys="chave segredo",
        logins="credenciais usuário utilizador acesso entrar",
        codes="código_do código_da código_de combinação",
        answers="pergunta_de_segurança resposta_de_segurança pergunta_secreta",
        links="é era será ficou fica sendo eh ser",
        changes="mud troc troqu alter redefin defin atualiz passou",
        sources="de",
        becomes="para pra por",
        roles="como",
        introducers="com usa usar uso use tenta digita escolhi escolheu",
        asides="para em no na tudo",
        spellings="palavra frase",
        fillers="agora ainda sempre simplesmente atualmente continua já só mesmo kkk kkkk rs viu tá né ta",
        joins="mas ou porque se quando desde e",
        places="de do da dos das para pra em no na com sem por pelo pela durante",
        articles="a o minha meu nossa nosso sua seu",
        common="""um uma não nunca eu ele ela que qual esta essa isso está foi muito mais deve tem mesma outra cada
            nova ver perguntar pedir falar""",
        states="""fraca forte longa curta segura correta incorreta secreta velha antiga fácil difícil única
            diferente igual boa ruim complexa simples opcional pessoal confidencial caracteres segurança padrão
            novo válida inválida vazia mestra habitual atual anterior seguinte inicial comum principal informação
            necessária nossa própria básica idêntica individual enorme gigante horrível""",
        endings="ada ida ável ível ória ária iva mente ção idade érica ática íssima ou",
        topics="gerenciador gestor política tamanho comprimento campo dica redefinição troca",
        users="usuário utilizador conta",
        others="rede nome servidor",
        identifiers="""impressão_digital chamado protocolo rastreio rastreamento versão pasta fatura solicitação
            série nº""",
        chosen="""girassol borboleta saudade flamengo corinthians palmeiras benfica brigadeiro abacaxi morango
            maracujá jabuticaba goiabada feijoada pipoca bacalhau amora estrela docinho melancia""",
    ),
    "it": Language(
        enters="digit inserisc accedi sblocc decifr protett si_apre_con",
        passwords="parola_d'ordine parola_d’ordine parola_di_accesso",
        keys="chiave segreto",
        logins="credenziali utente accesso",
        codes="codice_del codice_di codice_per codice_dell' combinazione",
        answers="domanda_di_sicurezza domanda_segreta",
        links="è e' era sarà resta rimane diventa diventata",
        changes="cambi modific reimpost impost aggiorn messo",
        sources="da",
        becomes="in a con su",
        roles="come",
        introducers="con usa usare uso prova digita scelto inserendo inserisci",
        asides="per da su tutto",
        fillers="ora adesso ancora sempre semplicemente attualmente già solo abbiamo",
        joins="ma o perché se quando e",
        places="di del della dello dei per in nel nella sul sulla su con senza da dal a al",
        articles="la il lo mia mio nostra sua tua",
        common="""un una non mai io ho ha che qual quale questa quella molto troppo più deve stata stessa ogni qui
            nuova vedi chiedere""",
        states="""debole forte lunga corta sicura corretta segreta vecchia facile difficile unica diversa uguale
            vuota complessa semplice opzionale personale caratteri scritta richiesta temporanea giusta persa fretta
            gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre valida
            principale attuale precedente seguente iniziale solita necessaria identica nostra propria banale
            lunghissima individuale importante protetta nascosta rimossa condivisa""",
        endings="ata uta ita ida abile ibile oria aria iva mente erica atica zione posta issima",
        topics="gestore politica lunghezza campo suggerimento criterio cambio",
        users="utente",
        others="rete nome",
        phrases="frase_segreta frase_d'accesso frase_di_accesso",
        identifiers="""numero impronta identificativo riferimento ordine fattura pratica pubblica versione cartella
            richiesta""",
        chosen="""farfalla girasole amore tiamo ciao juventus napoli pizza tiramisu cioccolato fragola gelato
            pomodoro lasagna stella gattino arcobaleno margherita cucciolo carciofo basilico""",
        spellings="frase",
    ),
    "ro": Language(
        enters="tastea introdu conecta debloc",
        passwords="parola parolă",
        keys="cheie cheia",
        logins="utilizator autentificare",
        codes="codul_de codul_ușii cifrul",
        answers="întrebarea_de_securitate",
        links="este e era va_fi rămâne",
        changes="schimb reset setat modific",
        sources="din",
        becomes="în la cu",
        roles="ca drept",
        asides="pentru pe",
        spellings="cuvântul",
        fillers="acum încă tot doar",
        joins="și dar sau iar",
        places="de la pentru din în pe cu fără",
        common="o un nu am a fost foarte prea mai trebuie care aceeași se nouă mea meu noastră lui ei",
        states="slabă puternică lungă scurtă sigură corectă greșită veche goală secretă simplă caractere",
        endings="ată ită ută orie bilă ară",
        topics="manager managerul politica lungimea câmpul",
        users="utilizator utilizatorul cont",
        identifiers="număr amprent tichet publică versiune",
        chosen="fluture soare iubire pisica sarmale capsuna floare",
    ),
    "pl": Language(
        enters="wpisz zaloguj odblok rozpak zabezpieczon",
        passwords="hasło hasła hasłem",
        keys="klucz",
        logins="logowani użytkownik dostęp zalog",
        codes="kod_do kod_alarmu kod_dostępu kod_odzyskiwania szyfr",
        answers="pytanie_bezpieczeństwa pytanie_pomocnicze",
        links="to jest brzmi było będzie",
        changes="zmieni zmian ustawi zreset",
        sources="z",
        becomes="na",
        roles="jako",
        introducers="z używam użyj wpisz spróbuj wybrałam wybrałem",
        asides="dla na",
        spellings="słowo zdanie zdania fraza",
        fillers="teraz nadal wciąż obecnie po prostu już",
        joins="i a ale lub albo bo że gdy",
        places="do dla w we na od z ze przy pod bez u przez",
        articles="moje nasze jego jej twoje",
        common="nie nigdy się ja on ona ten bardzo za zbyt musi ma mam takie samo każde co jakie tu tam nowe zostało",
        states="""słabe silne mocne długie krótkie puste stare złe dobre łatwe proste znaków wygasło tajemnica
            sekret podstawa""",
        endings="ane one ęte ne we ło ać ić",
        locatives="u ie ze ce",
        topics="menedżer menedżerem polityka długość pole podpowiedź zmiana",
        users="użytkownik konto",
        others="sieć sieci nazwa serwer",
        phrases="fraza_hasło fraza frazę frazą hasło-zdanie",
        loose="haslo hasełko",
        identifiers="numer odcisk identyfikator zgłoszeni zamówieni publiczn wersj suma_kontrolna",
        chosen="""motylek słoneczko słonecznik kochanie misiek kotek truskawka biedronka pierogi czekolada polska
            stokrotka żabka malina""",
    ),
    "cs sk": Language(
        enters="zadej zadaj přihlas odemk",
        passwords="heslo heslem heslom hesla",
        keys="klíč kľúč",
        logins="přihlašovací přihlášení uživatel",
        codes="kód_od kód_k kód_ke kód_alarmu",
        answers="bezpečnostní_otázk",
        links="je zní bylo bude",
        changes="změn zmen nastav reset",
        sources="z",
        becomes="na",
        roles="jako ako",
        asides="pro",
        spellings="slovo",
        fillers="teď nyní teraz stále pořád prostě už",
        joins="a ale nebo protože že když",
        places="k ke do pro pre na v ve od z ze u s bez pod",
        articles="moje mé naše jeho její tvoje",
        common="ne není nikdy se jsem to velmi moc příliš musí má mám každé jaké tady tam",
        states="znaků prázdné špatně vypršelo pryč tajemství",
        endings="né vé ké bé hé ré lé té ní eno áno",
        locatives="u ě či",
        topics="správce délka politika pole nápověda změna",
        users="uživatel jméno účet",
        identifiers="číslo otisk identifikátor tiket veřejn verze požadav",
        chosen="sluníčko beruška kočička motýl jahoda knedlík slunečnice",
    ),
    "ru uk": Language(
        enters="введи вводи войти заход разблок распак расшифр открывается защищ увійти",
        passwords="пароль паролем парол",
        phrases="""парольная_фраза кодовая_фраза парольна_фраза секретная_фраза секретна_фраза парольную_фразу
            мастер-фраза мастер-фразу майстер-фраза фраза-пароль""",
        loose="пасс пассворд пасворд",
        keys="ключ токен секрет",
        logins="логин логін учётка учетка учётные учетные доступ вход учётк учетк войти зайти заход увійти",
        codes="""пин пін пинкод код_от код_від код_домофона код_двери код_доступ код_сигнализации код_сигналізації
            код_сейфа код_восстановления резервный_код код_замка код_підʼїзду код_подъезда""",
        answers="секретный_вопрос контрольный_вопрос кодовое_слово кодове_слово секретне_питання",
        links="это це был був будет буде стал став є такой такий равен дорівнює",
        changes="смени помен измен установ постав сброс змін помін встанов скину",
        sources="с со з із",
        becomes="на",
        roles="как як качестве",
        asides="для на",
        spellings="слово фраза фразу",
        fillers="теперь тепер сейчас зараз всё все ещё ще просто пока уже вже",
        joins="и і й та а но але или або если якщо что що",
        places="от від для к до в у во на из с со з без под під при по через",
        articles="мой мій наш его її её його твой ваш",
        common="""не ні нет никогда я мы ми он она він вона очень дуже слишком надо нужно треба должен тот же здесь
            там первое главное последнее единственное то см спросить уточнить""",
        states="""истёк истек устарел забыт утерян слаб нужен верен неверен надёжен пуст символов символів тайна
            секрет обязателен скрыт неизвестен администратора админа пользователя роутера сервера почты вчера
            сегодня завтра вчора сьогодні информация данные защита обязанность ответственность""",
        endings="ый ий ой ен ён ан ят ся сь ть ти ет ит ют ил ал ял ел ла ли но ив ав ує",
        locatives="е і ах",
        topics="менеджер политика політика длина довжина поле подсказка сброс смена хеш хэш",
        users="логин логін пользователь користувач юзер",
        others="сеть сети мережа сервер сервера имя",
        identifiers="""номер отпечат відбит идентификатор ідентифікатор тикет тікет заявк заказ коммит коміт хеш
            хэш контрольн открыт відкрит публичн публічн верси версі модел папк ошибк называ задач обращени""",
        chosen="""солнышко ромашка котик зайка любовь привет малина клубника бабочка подсолнух наташа спартак
            пельмени черепаха одуванчик снежинка сонечко калина соняшник вареники кохання йцукен solnyshko romashka
            privet kotik""",
        introducers="попробуй введи вводи используй спробуй выбрал выбрала",
        verbless=True,
    ),
    "el": Language(
        passwords="κωδικός_πρόσβασης κωδικό_πρόσβασης συνθηματικό",
        loose="κωδικός κωδικό",
        keys="κλειδί",
        logins="χρήστη",
        codes="κωδικός_της_πόρτας κωδικός_πόρτας κωδικός_του_συναγερμού κωδικός_συναγερμού συνδυασμός",
        answers="ερώτηση_ασφαλείας",
        links="είναι ήταν έγινε",
        changes="άλλαξ αλλάξ όρισ έβαλ",
        sources="από",
        becomes="σε",
        roles="ως",
        fillers="τώρα πλέον ακόμα απλά",
        joins="και αλλά ή",
        places="για του της στο στη στον στην σε από με χωρίς",
        articles="ο η το τον μου μας",
        common="δεν ένας πολύ πρέπει έχει αυτός εδώ",
        states="λάθος ασφαλής χαρακτήρες αδύναμος ίδιος",
        endings="μένος μένο ός ικό",
        topics="διαχειριστής πολιτική μήκος προϊόντος ταχυδρομικός",
        users="χρήστης χρήστη",
        identifiers="αριθμ αποτύπωμα αναγνωριστικ δημόσι έκδοση αίτημα προϊόντος",
        chosen="θάλασσα αγάπη πεταλούδα καλημέρα thalassa kalimera souvlaki",
    ),
    "fi": Language(
        passwords="salasana salasanani salasanamme salasanaksi",
        phrases="salalause",
        keys="avain",
        logins="tunnus tunnukset",
        codes="ovikoodi hälytyskoodi oven_koodi pääsykoodi",
        answers="turvakysymy",
        links="on oli",
        changes="vaihd vaiht aset muut",
        fillers="nyt nykyään edelleen yhä vain",
        joins="ja mutta tai koska",
        common="ei en se tämä liian hyvin erittäin pitää täytyy mikä uusi ole sama",
        states="""heikko vahva pitkä lyhyt väärä väärin oikea oikein vanha tyhjä merkkiä hyvä huono salainen sekava
            tarpeen tallessa hukassa turha helppo vaikea ok""",
        endings="ttu tty tu ty nut nyt inen ssa ssä lla llä ava ävä",
        users="käyttäjä käyttäjätunnus tunnus",
        identifiers="sormenjälki tunniste tiketti julkinen versio",
        chosen="aurinko mansikka mustikka perhonen kissa sauna korvapuusti",
        head_last=True,
    ),
    "hu": Language(
        passwords="jelszó jelszava jelszavam jelszavunk jelszav",
        phrases="jelmondat",
        keys="kulcs",
        logins="felhasználó belépés",
        codes="kapukód ajtókód riasztókód riasztó_kód széf_kód",
        answers="biztonsági_kérdés",
        links="pedig",
        closers="lett volt",
        changes="változ módosít állít átállít megváltoz cserél lecserél",
        fillers="most még mindig már csak",
        joins="és de vagy mert hogy",
        articles="a az",
        common="egy nem van nincs túl nagyon kell ez mi itt ott új ugyanaz",
        states="""gyenge erős hosszú rövid rossz jó hibás helyes régi üres titkos lejárt kötelező karakter fontos
            szükséges egyszerű bonyolult ismeretlen érvénytelen megvan elveszett csere változás""",
        endings="ott ett ött va ve ban ben os es ós ik ni",
        topics="kezelő szabályzat hossza mező",
        users="felhasználó felhasználónév",
        identifiers="száma azonosító ujjlenyomat nyilvános verzió hibajegy",
        chosen="napsugár pillangó cica szerelem lángos palacsinta napraforgó",
        head_last=True,
        verbless=True,
    ),
    "tr": Language(
        enters="giriş_yap girin yazın açılıyor kilidini",
        passwords="""şifre şifresi şifrem şifremiz şifreniz parola parolası parolam parolamız şifresiyle
            parolasıyla şifreyle parolayla""",
        keys="anahtar jeton",
        logins="kullanıcı giriş",
        codes="kapı_kodu alarm_kodu kasa_kodu kapı_şifresi kasa_şifresi kurtarma_kodu kilit_kodu",
        answers="güvenlik_sorusu gizli_soru",
        links="şu şudur",
        closers="oldu idi imiş miş mış olacak olsun cümlesini cümlesi",
        changes="değiş ayarla güncelle yap belirle sıfırla",
        became="olarak yaptım yaptık yaptı",
        fillers="artık şimdi hâlâ hala yine sadece ise da de",
        joins="ve ama veya çünkü",
        places="için ile içinde üzerinde",
        common="bir bu o ben biz çok en az her değil yok var ne mi mı yeni aynı",
        states="""yanlış doğru zayıf güçlü uzun kısa eski boş gizli zorunlu gerekli güvenli geçersiz geçerli kolay
            zor karakter otomatik düzenli geçici lazım basit farklı kayıp belirsiz şart önemli mecburi tamam hazır
            kayıtlı mevcut sorunu problemi hatası ekranı kontrolü güvenliği yönetimi paylaşımı değişimi yenileme
            girin değiştirin""",
        endings="""dı di du dü tı ti tu tü dım dim dum tum tim mış miş muş yor malı meli da de ta te dır dir ır ir
            lı li sız siz cak cek maz mez mak mek ma me iniz ınız unuz ünüz yin yın""",
        topics="yöneticisi politikası uzunluğu alanı sıfırlama ipucu değişikliği kuralları",
        users="kullanıcı adı",
        identifiers="numara parmak_izi kimliğ kimlik talep sipariş sürüm açık_anahtar genel_anahtar klasör hata",
        chosen="""karanfil papatya kelebek aşkım canım galatasaray fenerbahçe beşiktaş istanbul baklava karpuz
            çilek güneş menekşe kedicik limonata""",
        phrases="parola_cümlesi şifre_cümlesi parola_ifadesi",
        roles="olarak",
        loose="parol",
        head_last=True,
        postpositions=True,
        verbless=True,
    ),
    "ar": Language(
        enters="اكتب أدخل ادخل لفتح للدخول الدخول",
        passwords="""كلمة_المرور كلمة_السر كلمة_مرور كلمة_سر باسورد باسوورد الرقم_السري رمز_المرور الباسوورد
            كلمه_السر كلمه_المرور كلمةَ_مرور كلمةُ_المرور كلمةَ_المرور كلمةِ_المرور كلمةَ_السر كلمةُ_السر
            كلمة_العبور""",
        phrases="عبارة_المرور عبارة_مرور العبارة_السرية عبارة_السر عبارة_سر جملة_المرور",
        keys="مفتاح توكن رمز_الوصول رمز_وصول الرمز_المميز رمز_المصادقة رمز_api",
        logins="المستخدم الدخول",
        codes="رمز_الباب رمز_القفل رمز_الخزنة رمز_الإنذار رمز_الدخول رمز_الاسترداد كود_الباب",
        answers="سؤال_الأمان",
        links="هي هو كانت أصبحت صارت",
        changes="غير غيّر تغيير عدل بدل تعيين وغير",
        sources="من",
        becomes="إلى الى لتصبح",
        fillers="الآن حاليا حالياً",
        joins="و لكن أو لأن",
        places="في على من مع عند ل لـ بـ داخل لحساب",
        common="لا ليست لم يجب أن هذه هذا ما نفس نفسها جدا غير كل الجديدة",
        states="أحرف سر",
        endings="ة ها",
        topics="مدير سياسة طول حقل",
        users="المستخدم",
        identifiers="رقم بصمة معرف معرّف تذكرة التذكرة طلب إصدار الإصدار العام تجزئة مجلد",
        chosen="ياسمين حبيبي حبيبتي فراشة قمر وردة habibi yasmin bismillah",
        roles="ك كـ",
        verbless=True,
    ),
    "fa": Language(
        enters="وارد_کن ورود",
        passwords="رمز_عبور گذرواژه پسورد کلمه_عبور رمز_ورود",
        loose="رمز",
        keys="کلید توکن",
        logins="کاربری",
        codes="کد_در رمز_در_ورودی رمز_کارت رمز_گاوصندوق کد_دزدگیر کد_بازیابی",
        answers="سوال_امنیتی",
        closers="است هست بود شد میباشد می‌باشد",
        changes="تغییر عوض گذاشت تنظیم",
        sources="از",
        becomes="به",
        became="گذاشتم",
        fillers="الان حالا هنوز را رو",
        joins="و اما یا که",
        places="در برای روی با توی",
        common="این آن من ما خیلی باید نیست هر جدید",
        states="ضعیف قوی اشتباه منقضی کاراکتر",
        topics="مدیر مدیریت سیاست طول",
        users="کاربری کاربر",
        identifiers="شماره شناسه اثر_انگشت تیکت نسخه عمومی",
        chosen="پروانه خورشید دوستت",
        verbless=True,
    ),
    "he": Language(
        enters="הקלד להתחבר",
        passwords="סיסמה סיסמא סיסמת ססמה",
        keys="מפתח טוקן",
        logins="משתמש התחברות",
        codes="קוד_לדלת קוד_הדלת קוד_כניסה קוד_הכניסה קוד_האזעקה קוד_לכספת קוד_הכספת קוד_סודי קוד_לבניין",
        answers="שאלת_אבטחה שאלת_האבטחה",
        links="היא הוא זה הייתה",
        changes="שיני שינ החלפ החליפ שונת עדכנ",
        sources="מ",
        becomes="ל",
        fillers="עכשיו עדיין כעת פשוט שלי שלנו שלו שלה",
        joins="אבל או כי",
        places="של ב על עם אצל בתוך ל",
        common="לא את אני צריך מאוד מדי כל אותה החדשה",
        states="תווים סוד",
        endings="ה ת",
        topics="מנהל מדיניות אורך שדה",
        users="משתמש המשתמש",
        identifiers="מספר מזהה טביעת גרסה ציבורי קריאה",
        chosen="שלום פרפר שוקולד חמניה shalom",
        verbless=True,
    ),
    "hi": Language(
        enters="डाल खोलने लॉगिन लॉग_इन दर्ज",
        passwords="पासवर्ड कूटशब्द गुप्त_शब्द",
        keys="कुंजी टोकन सीक्रेट api_की एपीआई एक्सेस_की",
        logins="लॉगिन यूज़र यूजर",
        codes="पिन दरवाज़े_का_कोड दरवाजे_का_कोड ताले_का_कोड तिजोरी_का_कोड अलार्म_कोड लॉकर_कोड",
        answers="सुरक्षा_प्रश्न",
        links="है बदलकर ही",
        closers="है था hai tha",
        changes="बदल रख सेट badal rakh",
        became="कर रखा रख सेट kar rakha",
        fillers="अब अभी भी ab abhi",
        joins="और लेकिन या aur lekin",
        places="का की के में पर से लिए ka ki ke mein peeche neeche andar upar par pe se",
        articles="मेरा हमारा उसका mera",
        common="""नहीं यह वह मैंने बहुत हर को नया गया हो nahi bahut kya raha rahi rahe gaya gayi gaye ho hua hoga
            kiske kisko kis paas mat nahin karo karna karein bhej bhejo diya liya abhi tak wala wali kaun kahan
            kaise wahi yahi vahi jo wo woh ye yeh pata sirf""",
        states="""गलत कमजोर कमज़ोर सुरक्षित मजबूत अक्षर galat likha likhi rakha badla bhool yaad lamba purana naya
            kamzor alag""",
        topics="मैनेजर नीति रीसेट",
        users="यूज़रनेम यूजरनेम",
        phrases="पासफ़्रेज़ पासफ्रेज़ पासफ्रेज पासफ़्रेज गुप्त_वाक्यांश गुप्त_वाक्य",
        identifiers="""नंबर संख्या आईडी फिंगरप्रिंट फ़िंगरप्रिंट टिकट संस्करण वर्ज़न सार्वजनिक पब्लिक कमिट हैश कोड
            फ़ोल्डर फोल्डर""",
        chosen="""गुलाब कमल तितली जलेबी gulab gulabjamun jalebi samosa krishna ganesh bharat chameli rasgulla
            golgappa panipuri rajma""",
        head_last=True,
        postpositions=True,
    ),
    "id ms": Language(
        enters="ketik masukkan masuk_pakai dibuka_dengan",
        passwords="kata_sandi kata_sandinya sandi sandinya kata_laluan kata_laluannya passwordnya pwnya",
        phrases="frasa_sandi",
        keys="kunci",
        logins="pengguna akun",
        codes="kode_pintu kod_pintu kode_alarm kode_brankas kode_akses kode_pemulihan kode_gembok",
        answers="pertanyaan_keamanan soalan_keselamatan",
        links="adalah ialah yaitu iaitu",
        changes="ganti diganti mengganti ubah diubah mengubah tukar ditukar menukar",
        sources="dari",
        becomes="menjadi jadi ke kepada",
        roles="sebagai itu",
        introducers="dengan pakai coba ketik masukkan",
        asides="untuk",
        fillers="sekarang masih kini tetap ya saya aku kami kita aja saja kok sih dong deh lho gan bro kak",
        joins="dan tapi tetapi atau karena kerana",
        places="untuk di dari dengan tanpa pada dalam buat",
        common="""tidak bukan belum sudah telah harus perlu yang ini itu sangat terlalu setiap ada baru sama
            sebagai pengganti tanya lihat minta""",
        states="salah benar lemah kuat panjang pendek lama kosong rahasia rahsia aman wajib kedaluwarsa karakter lupa",
        topics="pengelola manajer pengurus kebijakan panjang kolom",
        users="pengguna akun",
        loose="passnya",
        identifiers="nomor nombor sidik_jari tiket pesanan publik versi",
        chosen="""sayang cinta bismillah rambutan durian mangga melati matahari kucing rendang nasigoreng bintang
            pelangi kupukupu martabak bakso""",
    ),
    "vi": Language(
        enters="nhập giải_nén mở_khóa mở_bằng",
        passwords="mật_khẩu mật_mã",
        phrases="cụm_mật_khẩu cụm_từ_bí_mật cụm_từ_mật_khẩu",
        loose="mk",
        keys="khóa khoá mã_truy_cập mã_bí_mật",
        logins="tài_khoản đăng_nhập tk",
        codes="mã_cửa mã_khóa mã_khoá mã_két mã_báo_động mã_mở mã_khôi_phục mã_cổng mật_mã_cửa mật_mã_két mã_số_két",
        answers="câu_hỏi_bảo_mật",
        links="là",
        changes="đổi đặt",
        sources="từ",
        becomes="thành sang",
        roles="làm",
        asides="cho",
        fillers="giờ vẫn hiện nay nhé nha nhá đó ạ rồi luôn",
        joins="và nhưng hoặc vì nếu",
        places="của cho ở trong trên với tại",
        common="""không chưa đã sẽ phải cần được bị rất quá này một các những mỗi gì mới cái do tôi mình dán ghi
            lưu nằm để gửi hỏi giá""",
        states="sai đúng yếu mạnh dài ngắn cũ bí bắt hết ký ngày tên số công",
        topics="lý sách dài",
        users="khoản tk",
        others="mạng tên",
        identifiers="""mã_số số_hiệu vân_tay mã_đơn mã_yêu_cầu mã_phiếu phiếu công_khai phiên_bản mã_lỗi định_danh
            mã_băm thư_mục sê-ri seri""",
        chosen="anhyeuem emyeuanh hoahong hoasen phobo banhmi meocon matkhau hoamai",
        introducers="thử dùng nhập gõ chọn",
    ),
    "th": Language(
        enters="กรอก พิมพ์ ล็อกอิน ปลดล็อก",
        passwords="รหัสผ่าน พาสเวิร์ด",
        loose="รหัส พาส",
        keys="คีย์ โทเค็น โทเคน",
        logins="ผู้ใช้ ล็อกอิน",
        codes="รหัสประตู รหัสตู้เซฟ รหัสล็อค รหัสกู้คืน รหัสเอทีเอ็ม",
        answers="คำถามความปลอดภัย",
        links="คือ ว่า",
        changes="เปลี่ยน ตั้ง",
        sources="จาก",
        becomes="เป็น ว่า",
        roles="เป็น",
        fillers="ตอนนี้ แล้ว ครับ ค่ะ นะ ยัง",
        joins="และ แต่ หรือ",
        places="ของ สำหรับ ใน บน ที่ ด้วย",
        common="ไม่ ต้อง ใหม่ ทุก อะไร การ ความ สิ่ง อยู่",
        states="หมดอายุ ผิด ตัวอักษร วันเกิด ลับ ประจำ เดิม สำคัญ ข้อมูล เบอร์ ชื่อ เลข สอบถาม ถาม ติดต่อ ดู เก็บ ลืม",
        topics="จัดการ นโยบาย ความยาว",
        users="ผู้ใช้ ชื่อผู้ใช้",
        identifiers="หมายเลข เลขที่ ลายนิ้วมือ เวอร์ชัน สาธารณะ ไอดี พนักงาน สินค้า วิชา โฟลเดอร์ ไปรษณีย์",
        chosen="มะม่วง ดอกไม้ sawasdee somtam mamuang",
        phrases="วลีรหัสผ่าน",
    ),
    "zh": Language(
        enters="输入 輸入 登录 登入 登錄 解压 解壓 解锁 解鎖 解密",
        passwords="密码 密碼 口令",
        keys="密钥 秘钥 金鑰 密鑰 令牌 凭证 憑證 密匙 私钥 私鑰",
        logins="账密 帳密 账号 帳號 账户 帳戶 用户名 登录 登入",
        codes="""门锁密码 門鎖密碼 门禁 門禁 大门密码 大門密碼 门密码 保险箱密码 保險箱密碼 保险柜密码 锁密码
            验证码 驗證碼 恢复码 恢復碼 安全码 安全碼 开门码""",
        answers="密保 安全问题 安全問題",
        links="是 为 為 就是 改成 换成 換成 设成 設成 变成 變成 叫",
        changes="改 换 換 设 設 重置 更新",
        sources="从 從 由",
        becomes="成 到",
        roles="作为 作為 当 當 做",
        fillers="现在 現在 还 還 已经 已經 已 了 都 也 仍然 目前 就 啦 哦 吧",
        joins="和 但 或 而 因为 因為 然后 如果",
        places="在 于 於 存 给 給",
        common="""的 不 没 沒 这 這 那 很 太 要 会 會 被 把 用 每 个 個 什么 什麼 多少 一 新 旧 舊 请 請 有 我的
            你的 他的 她的 我们 我們""",
        states="""过期 過期 错 錯 必填 必须 必須 保密 机密 秘密 默认 默認 預設 随机 隨機 生日 空 位 字符 字元 天
            数字 數字 明文 加密 一样 一樣 号码 號碼 名字 安全 弱 强 強 临时 臨時 我生日 信息 資訊 资料 資料 数据
            东西 東西 隐私 隱私 问题 問題 关键 關鍵 敏感 重要 必要 必需 可选 固定 动态 動態 唯一 相同 共享 正确
            正確 无效 無效 初始 原来 以前 之前 字母 大写 小写 手机 电话 工号 学号 身份证 拼音 姓名 日期 纪念 序列
            项 啥 谁 誰 否 对 對 好 最 个人 系统 自动""",
        topics="管理 策略 政策 规则 規則 长度 長度 提示 字段 欄位 哈希 强度 強度 学 學 框 本 文件 要求",
        users="用户名 用户 账号 帳號 使用者 帐号 账户 帳戶",
        others="名称 名稱 网络 網路 版本 工单 主机",
        phrases="密码短语 密碼短語",
        identifiers="""编号 編號 单号 單號 工单 工單 序列号 序號 指纹 指紋 哈希 校验 版本 公钥 公鑰 型号 型號 提交
            订单 訂單 用户名 错误 名为 条目 标识 尾号 文件夹 資料夾""",
        chosen="woaini 我爱你 熊猫 向日葵 xiongmao",
        loose="暗号 暗號",
    ),
    "ja": Language(
        enters="入力 ログイン 解凍 解除 で開",
        passwords="パスワード ぱすわーど パスコード 合言葉",
        phrases="パスフレーズ",
        loose="パス 暗号化キー パスワ 暗証",
        keys="キー トークン シークレット 鍵",
        logins="ログイン ユーザー アカウント",
        codes="暗証番号 解錠コード ドアコード オートロック 金庫の番号 リカバリーコード 認証コード 鍵の番号",
        answers="秘密の質問",
        links="は が",
        closers="です だ でした である で という",
        changes="変更 変え 設定 した しました して リセット なり なっ",
        became="に へ から",
        fillers="今 現在 まだ もう よ ね まま",
        joins="けど ので そして",
        places="の で に",
        common="を と も ない ません ます する いる ある この その これ それ 私 新しい 毎 ください",
        states="""必須 必要 不要 期限切れ 秘密 無効 有効 同じ 不明 文字 桁 以上 誕生日 空 安全 危険 簡単 複雑 弱 強
            長 短 初期 デフォルト ランダム 共通 未 済 大切 重要 大事 任意 禁止 内緒 別 中 そのまま なし いつも まま
            ばらばら バラバラ そろそろ どこ なん ひみつ シンプル オプション リセット ロック エラー ワンタイム""",
        topics="マネージャ 管理 ポリシー 長さ 欄 ヒント 認証 ハッシュ 再設定 要件",
        users="ユーザー名 ユーザー",
        identifiers="""番号 チケット フィンガープリント 指紋 ハッシュ コミット バージョン 公開鍵 型番 識別子
            ユーザー名 エラー 期限 フォルダ 項目""",
        chosen="さくら ひまわり たんぽぽ おにぎり sakura himawari tanpopo onigiri doraemon pikachu ramen sushi momiji",
        postpositions=True,
    ),
    "ko": Language(
        enters="입력 로그인 압축_해제 잠금_해제 열립 열려",
        passwords="비밀번호 비번 패스워드 암호 비밀_번호 암구호",
        keys="토큰 시크릿 api_키 인증키 비밀키 액세스_키 키는 키가 키를 키:",
        logins="로그인 계정 아이디",
        codes="""현관_비밀번호 현관_비번 현관문_비밀번호 도어락 도어록 금고_비밀번호 핀_번호 핀번호 인증번호
            복구_코드 출입_코드""",
        answers="보안_질문",
        links="는 은 가",
        closers="입니다 이다 이에요 예요 이야 야 임 이고 이며 였다 이었다 래 이래 라고 이라고 였어 이었어 인데",
        changes="변경 바꿨 바꾸 바꿔 바뀌 바꿈 설정 재설정",
        became="으로 로 에서",
        fillers="이제 지금 현재 아직 그냥",
        joins="그리고 하지만",
        places="의 에 에서",
        common="를 을 안 내 새 너무 매 있 없 않 한다 합니다 해야",
        states="""필수 만료 비밀 생일 자리 이상 동일 기본 임시 보안 글자 선택 대외비 기밀 중요 필요 그대로 무엇 뭐
            정보 번호 숫자 영문 이름 초기 공용 랜덤 개인 문제 오류 같 예전 이전 별도 상태 필 공란""",
        topics="관리 정책 길이 힌트 규칙 화 찾기 입력",
        users="아이디 사용자",
        phrases="암호_문구 패스프레이즈",
        identifiers="""요청_번호 접수 티켓 지문 해시 커밋 버전 공개_키 공개키 일련 주문 식별자 사번 오류 모델 문서
            폴더 오류_코드""",
        chosen="사랑해 무궁화 해바라기 saranghae mugunghwa kimchi bibimbap haebaragi tteokbokki",
        postpositions=True,
    ),
    # The label alone is enough for a value that looks like a password.
    "others": Language(
        passwords="""lykilorð nenosiri lozinka lozinku geslo slaptažodis parool паролата лозинка құпиясөз
            fjalëkalimi wagwoord pasahitza cyfrinair contrasinal পাসওয়ার্ড பாஸ்வேர்ட் கடவுச்சொல் పాస్‌వర్డ్ પાસવર્ડ
            ਪਾਸਵਰਡ پاس_ورڈ პაროლი գաղտնաբառ""",
        links="er ni je yra on е је ay হলো হল",
    ),
}
